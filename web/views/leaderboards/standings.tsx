import { path } from "../../api/client.js";
import type { Leaderboard, LeaderboardEntry, LeaderboardEntryPage } from "../../api/types.js";
import { Form, TextField } from "../../components/forms.js";
import { View } from "../../components/layout.js";
import { Empty } from "../../components/states.js";
import { type Column, PagedTable } from "../../components/table.js";
import { InlineJson } from "../../components/values.js";
import { countOf, formatNumber } from "../../format.js";
import { useLoad } from "../../hooks/use-load.js";
import { usePages } from "../../hooks/use-pages.js";
import { go, linkTo } from "../../place.js";
import { describePeriod, whyExpired } from "./period.js";

const COLUMNS: Column<LeaderboardEntry>[] = [
  {
    title: "Rank",
    cell: ({ rank }) => <span class={rank <= 3 ? "rank top" : "rank"}>{formatNumber(rank)}</span>,
  },
  { title: "Member", kind: "text", cell: ({ member }) => member },
  { title: "Data", kind: "text", cell: ({ data }) => <InlineJson value={data} /> },
  { title: "Score", kind: "number", cell: ({ score }) => formatNumber(score) },
];

export function Standings({ name, member, at }: { name: string; member?: string; at?: string }) {
  const board = useLoad<Leaderboard>(path`v1/leaderboards/${name}`, { isLive: false }).data;
  const entries = usePages<LeaderboardEntry, LeaderboardEntryPage>(path`v1/leaderboards/${name}/entries`, {
    member,
    at,
  });
  const { period, total } = entries.data ?? {};
  const expiry = board && period && total === 0 ? whyExpired(board, period) : undefined;
  const about = [
    board && period && describePeriod(board, period),
    total !== undefined && !expiry && countOf(total, "member"),
  ];
  const unit = board && board.period !== "all" ? board.period : undefined;

  return (
    <View
      title={name}
      back={["Leaderboards", linkTo("leaderboards")]}
      about={about.filter(Boolean).join(" · ") || "…"}
    >
      <Form onSubmit={(filters) => go("leaderboards", { name, ...filters })}>
        <TextField label="Member" name="member" initial={member} placeholder="Everyone" />
        {(unit || at) && (
          // A link may name an instant, which a date field would drop.
          <TextField
            label={`A date in the ${unit ?? "period"}`}
            name="at"
            type={at?.includes("T") ? "text" : "date"}
            initial={at}
          />
        )}
        <button type="submit">Show</button>
        {(member || at) && <a href={linkTo("leaderboards", { name })}>Show current standings</a>}
      </Form>
      <PagedTable
        label="Standings"
        pages={entries}
        keyOf={({ member }) => member}
        columns={COLUMNS}
        empty={
          expiry ? (
            <Empty title="This period has expired">{expiry}</Empty>
          ) : (
            <Empty title={member ? "This member has no score here" : "No scores here"} />
          )
        }
      />
    </View>
  );
}
