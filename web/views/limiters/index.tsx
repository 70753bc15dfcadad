import type { Limiter } from "../../api/types.js";
import { View } from "../../components/layout.js";
import { Empty } from "../../components/states.js";
import { PagedTable } from "../../components/table.js";
import { usePages } from "../../hooks/use-pages.js";
import { linkTo } from "../../place.js";
import type { ViewProps } from "../props.js";
import { LimiterView } from "./limiter.js";
import { describeRules, rulesOf } from "./rules.js";

const OUTAGE_MODES: Record<string, string> = {
  allow: "Allow",
  refuse: "Refuse",
  local: "Count in each process",
};

export function Limiters({ params: { name, subject } }: ViewProps) {
  return name ? <LimiterView name={name} subject={subject} /> : <LimiterList />;
}

function LimiterList() {
  const limiters = usePages<Limiter>("v1/limiters", { include: "code" });
  return (
    <View title="Limiters" about="Choose a limiter to see what a subject has left, or to reset it.">
      <PagedTable
        label="Limiters"
        pages={limiters}
        keyOf={({ name }) => name}
        columns={[
          {
            title: "Name",
            kind: "text",
            cell: ({ name }) => <a href={linkTo("limiters", { name })}>{name}</a>,
          },
          {
            title: "Rules",
            kind: "text",
            cell: (limiter) =>
              rulesOf(limiter).map((rules) => <p key={rules.variant}>{describeRules(rules)}</p>),
          },
          { title: "In an outage", cell: ({ onOutage }) => OUTAGE_MODES[onOutage] },
        ]}
        empty={
          <Empty title="No limiters yet">
            Define one with <code>PUT /v1/limiters/api</code>.
          </Empty>
        }
      />
    </View>
  );
}
