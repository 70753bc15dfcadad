import { useState } from "preact/hooks";
import { call, path, remove } from "../api/client.js";
import type { ApiKey, CreatedApiKey, NewApiKey } from "../api/types.js";
import { ConfirmButton } from "../components/buttons.js";
import { TextArea, TextField, type Values } from "../components/forms.js";
import { Card, View } from "../components/layout.js";
import { Empty } from "../components/states.js";
import { type Column, PagedTable } from "../components/table.js";
import { announce } from "../components/toast.js";
import { Badge, Time } from "../components/values.js";
import { usePages } from "../hooks/use-pages.js";

function toNewKey({ name = "", scopes = "", expiresAt }: Values): NewApiKey {
  return {
    name,
    // By line, since a resource's name may hold a space or a comma.
    scopes: scopes.split("\n").flatMap((line) => line.trim() || []),
    expiresAt: expiresAt ? new Date(expiresAt).toISOString() : undefined,
  };
}

export function ApiKeys() {
  const keys = usePages<ApiKey>("v1/api-keys");
  const [created, setCreated] = useState<CreatedApiKey>();

  async function create(values: Values) {
    setCreated(await call<CreatedApiKey>("POST", "v1/api-keys", { body: toNewKey(values) }));
    announce("The key was made. Copy it now.");
    keys.reload();
  }

  async function revoke({ id, name }: ApiKey) {
    const wasThere = await remove(path`v1/api-keys/${id}`);
    announce(wasThere ? `${name} was revoked.` : `${name} had already expired or been revoked.`);
    setCreated((shown) => (shown?.id === id ? undefined : shown));
    keys.reload();
  }

  const columns: Column<ApiKey>[] = [
    {
      title: "Name",
      kind: "text",
      cell: ({ name, id }) => (
        <>
          {name} <small>{id}</small>
        </>
      ),
    },
    {
      title: "Scopes",
      kind: "text",
      cell: ({ scopes }) => scopes.map((scope) => <Badge key={scope}>{scope}</Badge>),
    },
    {
      title: "Made",
      cell: ({ createdAt, createdBy }) => (
        <>
          <Time at={createdAt} /> <small>by {createdBy}</small>
        </>
      ),
    },
    { title: "Expires", cell: ({ expiresAt }) => (expiresAt ? <Time at={expiresAt} /> : "Never") },
    {
      title: "Actions",
      kind: "buttons",
      cell: (key) => (
        <ConfirmButton
          label="Revoke"
          needs={["api-keys:write", key.id]}
          question={`Revoke ${key.name}?`}
          onConfirm={() => revoke(key)}
        >
          It stops working on every instance within a second. Keys that it made go on working.
        </ConfirmButton>
      ),
    },
  ];

  const make = (
    <ConfirmButton
      look="primary"
      label="Make a key"
      needs={["api-keys:write"]}
      question="Make a key"
      onConfirm={create}
    >
      <TextField label="Name" name="name" placeholder="mail worker" required />
      <TextArea
        label="Scopes, one on each line"
        name="scopes"
        placeholder={"queues:work:mail\norders:read"}
        required
      />
      <TextField label="Expires (optional)" name="expiresAt" type="datetime-local" />
    </ConfirmButton>
  );

  return (
    <View
      title="API keys"
      about="Keys that work now. Those in the setting API_KEYS are not listed."
      actions={make}
    >
      {created && (
        <Card title={`New key: ${created.name}`} about="Copy it now. It is not shown again.">
          <pre class="secret">{created.key}</pre>
        </Card>
      )}
      <PagedTable
        label="API keys"
        pages={keys}
        keyOf={({ id }) => id}
        columns={columns}
        empty={<Empty title="No keys yet" />}
      />
    </View>
  );
}
