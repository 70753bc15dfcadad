import { path } from "../../api/client.js";
import type { Limiter } from "../../api/types.js";
import { Form, TextField } from "../../components/forms.js";
import { View } from "../../components/layout.js";
import { Empty, Loaded } from "../../components/states.js";
import { useLoad } from "../../hooks/use-load.js";
import { go, linkTo } from "../../place.js";
import { describeRules, rulesOf } from "./rules.js";
import { Standing } from "./standing.js";

const SERVICE_LIMITER = "corral:service";

export function LimiterView({ name, subject }: { name: string; subject?: string }) {
  const load = useLoad<Limiter>(path`v1/limiters/${name}?include=code`);
  const isServices = name === SERVICE_LIMITER;
  return (
    <View
      title={name}
      back={["Limiters", linkTo("limiters")]}
      about={
        isServices &&
        "The service's own limiter. A subject is user:<id>, or the address of a caller without a session."
      }
    >
      <Form onSubmit={(values) => go("limiters", { name, ...values })}>
        <TextField
          label="Subject"
          name="subject"
          initial={subject}
          placeholder={isServices ? "user:user123" : "user123"}
          required
        />
        <button type="submit" class="primary">
          Look up
        </button>
      </Form>
      <Loaded load={load}>
        {(limiter) =>
          subject ? (
            // Which rules hold for a subject is the caller's choice, so it is shown under each.
            rulesOf(limiter).map((rules) => (
              <Standing key={rules.variant} name={name} subject={subject} rules={rules} />
            ))
          ) : (
            <Empty title="Look up a subject">
              {rulesOf(limiter).map(describeRules).join(". ")}. Looking charges nothing.
            </Empty>
          )
        }
      </Loaded>
    </View>
  );
}
