import { call, path, remove } from "../api/client.js";
import type { Session } from "../api/types.js";
import { ConfirmButton } from "../components/buttons.js";
import { Dialog } from "../components/dialog.js";
import { Form, TextField } from "../components/forms.js";
import { Card, View } from "../components/layout.js";
import { Empty, Loaded } from "../components/states.js";
import { type Column, PagedTable } from "../components/table.js";
import { announce } from "../components/toast.js";
import { Facts, InlineJson, Json, Time } from "../components/values.js";
import { useLoad } from "../hooks/use-load.js";
import { usePages } from "../hooks/use-pages.js";
import { go, goHere, linkHere } from "../place.js";
import type { ViewProps } from "./props.js";

export function Sessions({ params: { userId, session } }: ViewProps) {
  return (
    <View title="Sessions" about="See where a user is signed in, and sign them out.">
      <Form onSubmit={(values) => go("sessions", values)}>
        <TextField label="User id" name="userId" initial={userId} placeholder="user123" required />
        <button type="submit" class="primary">
          Look up
        </button>
      </Form>
      {userId ? (
        <UserSessions key={userId} userId={userId} />
      ) : (
        <Empty title="Look up a user">Looking does not renew their sessions.</Empty>
      )}
      {session && <SessionDialog id={session} />}
    </View>
  );
}

function UserSessions({ userId }: { userId: string }) {
  const sessions = usePages<Session>("v1/sessions", { userId });

  async function endOne(id: string) {
    announce(
      (await remove(path`v1/sessions/${id}`)) ? "The session has ended." : "That session had already ended.",
    );
    sessions.reload();
  }

  async function endAll() {
    await call("DELETE", "v1/sessions", { query: { userId } });
    announce("All the user's sessions have ended.");
    sessions.reload();
  }

  const columns: Column<Session>[] = [
    { title: "Session", cell: ({ id }) => <a href={linkHere({ session: id })}>{id}</a> },
    { title: "Data", kind: "text", cell: ({ data }) => <InlineJson value={data} /> },
    { title: "Started", cell: ({ createdAt }) => <Time at={createdAt} /> },
    { title: "Expires", cell: ({ expiresAt }) => <Time at={expiresAt} /> },
    {
      title: "Actions",
      kind: "buttons",
      cell: ({ id }) => (
        <ConfirmButton
          label="End"
          needs={["sessions:write", id]}
          question="End this session?"
          onConfirm={() => endOne(id)}
        >
          The user is signed out of session {id}, and its data is deleted.
        </ConfirmButton>
      ),
    },
  ];

  return (
    <Card
      title={userId}
      actions={
        Boolean(sessions.data?.items.length) && (
          <ConfirmButton
            label="End all sessions"
            needs={["sessions:write"]}
            question={`Sign ${userId} out everywhere?`}
            onConfirm={endAll}
          >
            Every session of this user ends at once, and its data is deleted.
          </ConfirmButton>
        )
      }
    >
      <PagedTable
        label="Sessions"
        pages={sessions}
        keyOf={({ id }) => id}
        columns={columns}
        empty={<Empty title="This user has no live session" />}
      />
    </Card>
  );
}

function SessionDialog({ id }: { id: string }) {
  const load = useLoad<Session>(path`v1/sessions/${id}`);
  return (
    <Dialog title={`Session ${id}`} onClose={() => goHere({ session: undefined })}>
      <Loaded load={load}>
        {({ data, userData, channels }) => (
          <Facts
            of={{
              Data: <Json value={data} />,
              "User data": <Json value={userData} />,
              Channels: channels.join(", ") || null,
            }}
          />
        )}
      </Loaded>
    </Dialog>
  );
}
