import type { Leaderboard } from "../../api/types.js";
import { View } from "../../components/layout.js";
import { Empty } from "../../components/states.js";
import { PagedTable } from "../../components/table.js";
import { usePages } from "../../hooks/use-pages.js";
import { linkTo } from "../../place.js";
import type { ViewProps } from "../props.js";
import { Standings } from "./standings.js";

const MODES: Record<string, string> = { set: "Latest score", best: "Best score", add: "Sum of scores" };

export function Leaderboards({ params: { name, member, at } }: ViewProps) {
  return name ? <Standings name={name} member={member} at={at} /> : <BoardList />;
}

function BoardList() {
  const boards = usePages<Leaderboard>("v1/leaderboards");
  return (
    <View title="Leaderboards" about="Choose a board to see its standings.">
      <PagedTable
        label="Leaderboards"
        pages={boards}
        keyOf={({ name }) => name}
        columns={[
          {
            title: "Name",
            kind: "text",
            cell: ({ name }) => <a href={linkTo("leaderboards", { name })}>{name}</a>,
          },
          { title: "Order", cell: ({ order }) => (order === "desc" ? "Highest first" : "Lowest first") },
          { title: "Keeps", cell: ({ mode }) => MODES[mode] },
          {
            title: "Starts afresh",
            cell: ({ period, timeZone }) => (period === "all" ? "Never" : `Each ${period}, ${timeZone}`),
          },
        ]}
        empty={
          <Empty title="No leaderboards yet">
            Define one with <code>PUT /v1/leaderboards/season</code>.
          </Empty>
        }
      />
    </View>
  );
}
