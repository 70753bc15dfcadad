import { useContext } from "preact/hooks";
import { call, path } from "../api/client.js";
import { IfAllowed } from "../components/buttons.js";
import { Form, readJson, SelectField, TextArea, TextField, type Values } from "../components/forms.js";
import { Card, View } from "../components/layout.js";
import { Empty, ErrorNote, Loading } from "../components/states.js";
import { announce } from "../components/toast.js";
import { Badge, Json } from "../components/values.js";
import { formatInstant } from "../format.js";
import { useAction } from "../hooks/use-action.js";
import { MAX_MESSAGES, useFeed } from "../hooks/use-feed.js";
import { useIdempotentPost } from "../hooks/use-idempotent-post.js";
import { go } from "../place.js";
import { CurrentService } from "../service.js";
import type { ViewProps } from "./props.js";

const DELIVERIES = Object.entries({
  kept: "Keep in the channel's history",
  live: "Only to those listening now",
});
const GREETING = '{ "type": "greeting", "text": "Hello" }';

export function Notifications({ params: { channel } }: ViewProps) {
  return (
    <View title="Notifications" about="Watch a channel as messages arrive, and send to it.">
      <Form onSubmit={(values) => go("notifications", values)}>
        <TextField label="Channel" name="channel" initial={channel} placeholder="user123" required />
        <button type="submit" class="primary">
          Watch
        </button>
      </Form>
      {channel ? (
        <div class="pair" key={channel}>
          <Composer channel={channel} />
          <Feed channel={channel} />
        </div>
      ) : (
        <Empty title="Choose a channel">A user's channel is their user id.</Empty>
      )}
    </View>
  );
}

function Composer({ channel }: { channel: string }) {
  const { run, isBusy, error } = useAction();
  const send = useIdempotentPost();

  async function publish({ message, delivery }: Values) {
    const body = { data: readJson("The message", message), liveOnly: delivery === "live" };
    const target = path`v1/notifications/${channel}`;
    await (body.liveOnly ? call("POST", target, { body }) : send(target, body));
    announce("The message was sent.");
  }

  return (
    <Card title="Send" about={`To ${channel}`}>
      <IfAllowed needs={["notifications:write", channel]}>
        <Form look="stack" onSubmit={(values) => run(() => publish(values))}>
          <TextArea label="Message, as JSON" name="message" initial={GREETING} required />
          <SelectField label="Delivery" name="delivery" choices={DELIVERIES} />
          <ErrorNote error={error} />
          <button type="submit" class="primary" aria-disabled={isBusy}>
            Send
          </button>
        </Form>
      </IfAllowed>
    </Card>
  );
}

function Feed({ channel }: { channel: string }) {
  const { messages, isLive, error } = useFeed(channel);
  // The stream stays open while Redis is away, and carries nothing.
  const { readiness } = useContext(CurrentService);
  const isHearing = isLive && readiness?.stores.state === "up";
  const isTrying = !error || error.isPassing;
  return (
    <Card
      title="Messages"
      about={`The latest ${MAX_MESSAGES}, newest first`}
      actions={
        isHearing ? <Badge tone="good">Live</Badge> : isTrying && <Badge tone="warn">Not connected</Badge>
      }
    >
      <ErrorNote error={error} />
      {!messages && !error && <Loading />}
      {messages?.length === 0 && <Empty title="No messages yet" />}
      <ol class="feed" aria-live="polite">
        {messages?.map(({ id, data }, index) => (
          <li key={id ?? messages.length - index}>
            {/* An id begins with the millisecond at which Redis stored the message. */}
            <small>
              {id ? `${formatInstant(Number.parseInt(id, 10))} · ${id}` : "Not kept in the history"}
            </small>
            <Json value={data} />
          </li>
        ))}
      </ol>
    </Card>
  );
}
