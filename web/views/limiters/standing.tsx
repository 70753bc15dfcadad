import { call, path, queryString } from "../../api/client.js";
import type { LimiterSubject } from "../../api/types.js";
import { ConfirmButton } from "../../components/buttons.js";
import { Card } from "../../components/layout.js";
import { Loaded } from "../../components/states.js";
import { announce } from "../../components/toast.js";
import { Facts } from "../../components/values.js";
import { formatDuration, formatNumber } from "../../format.js";
import { useLoad } from "../../hooks/use-load.js";
import { describeLimits, describeRules, type Rules } from "./rules.js";

const BLOCK_REASONS: Record<NonNullable<LimiterSubject["block"]>["reason"], string> = {
  "over-limit": "it went over the limit",
  "failed-attempts": "too many of its attempts failed",
  manual: "someone blocked it by hand",
  unknown: "an earlier version blocked it, and recorded no reason",
};

/** A subject's standing under one of a limiter's sets of rules. */
export function Standing({ name, subject, rules }: { name: string; subject: string; rules: Rules }) {
  const target = path`v1/limiters/${name}/subjects/${subject}`;
  const standing = useLoad<LimiterSubject>(target + queryString({ variant: rules.variant }));
  const { data } = standing;

  async function reset() {
    await call("DELETE", target);
    announce("The limit was reset.");
    standing.reload();
  }

  return (
    <Card
      title={describeRules(rules)}
      about={data?.hasOwnLimits && `${subject} has limits of its own: ${describeLimits(data.limits)}`}
      actions={
        data && (
          <ConfirmButton
            label="Reset"
            needs={["limiters:write", name]}
            question={`Reset ${subject}?`}
            onConfirm={reset}
          >
            What this subject has spent is forgotten and any block is lifted, under all of this limiter's
            rules.
          </ConfirmButton>
        )
      }
    >
      <Loaded load={standing}>
        {({ allowed, remaining, limit, resetMs, block }) => (
          <>
            {block && (
              <p class="note warn">
                Blocked for another {formatDuration(block.remainingMs)}, because {BLOCK_REASONS[block.reason]}
                .
              </p>
            )}
            <Facts
              as="tiles"
              of={{
                "Next request": standing.error ? "Unknown" : allowed ? "Allowed" : "Refused",
                Remaining: `${formatNumber(remaining)} of ${formatNumber(limit)}`,
                "More in": remaining < limit ? formatDuration(resetMs) : "–",
              }}
            />
            <progress aria-label="Share of the limit that remains" value={remaining} max={limit} />
          </>
        )}
      </Loaded>
    </Card>
  );
}
