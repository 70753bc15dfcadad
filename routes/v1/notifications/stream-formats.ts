import { createHash } from "node:crypto";
import { timeOf } from "../../../src/redis/stream/ids.js";
import { ID_FORM, oncePerEntry, type StreamEntry } from "../../../src/redis/stream/index.js";
import { invalidInput } from "../../../src/support/errors.js";
import { frame } from "../../http/event-stream.js";

export const MAX_CHANNELS = 100;

/** How a stream writes its events, and where it stands in each channel. */
export interface StreamFormat {
  /** The id that resumes the stream from where it stands. */
  readonly id: string;
  placeIn(channel: string): string | undefined;
  moveTo(channel: string, id: string): void;
  /** An event's lines but for its id. */
  message(channel: string, entry: StreamEntry): Buffer;
  notice(channel: string, type: string, facts?: object): Buffer;
}

const bareMessage = oncePerEntry(({ json }) => frame(null, json));

/** One channel: an event's id and data are its message's own. */
export class OneChannel implements StreamFormat {
  constructor(public id = "") {}

  placeIn(): string | undefined {
    return this.id || undefined;
  }

  moveTo(_channel: string, id: string): void {
    this.id = id;
  }

  message(_channel: string, entry: StreamEntry): Buffer {
    return bareMessage(entry);
  }

  notice(_channel: string, type: string, facts?: object): Buffer {
    return frame(null, JSON.stringify({ type, ...facts }), type);
  }
}

const TAG_LENGTH = 8;
const PLACE = `[\\w-]{${TAG_LENGTH}}${ID_FORM.source.slice(1, -1)}`;
export const PLACES_FORM = new RegExp(`^${PLACE}(?:\\.${PLACE}){0,${MAX_CHANNELS - 1}}$`);

export function checkPlaces(field: string, id: unknown): string {
  if (typeof id === "string" && PLACES_FORM.test(id)) return id;
  throw invalidInput(field, "must be the id of an event from /v1/streams");
}

/** An entry belongs to one channel, so its frames can be kept by entry alone. */
const framesOf = oncePerEntry((): { plain?: Buffer; forInbox?: Buffer } => ({}));

/**
 * Many channels: an event's id holds the place in each, after a digest of its name. So the id stays short,
 * and still resumes a stream whose list of channels has changed.
 */
export class ManyChannels implements StreamFormat {
  private readonly places = new Map<string, { tag: string; id: string | undefined }>();

  constructor(
    channels: readonly string[],
    lastEventId: string | undefined,
    private readonly isInbox: boolean,
  ) {
    const given = new Map(
      lastEventId?.split(".").map((place) => [place.slice(0, TAG_LENGTH), place.slice(TAG_LENGTH)]),
    );
    for (const channel of channels) {
      const tag = createHash("sha256").update(channel).digest("base64url").slice(0, TAG_LENGTH);
      this.places.set(channel, { tag, id: given.get(tag) });
    }
  }

  get id(): string {
    return Array.from(this.places.values(), ({ tag, id }) => tag + id).join(".");
  }

  placeIn(channel: string): string | undefined {
    return this.places.get(channel)?.id;
  }

  moveTo(channel: string, id: string): void {
    const place = this.places.get(channel);
    if (place) place.id = id;
  }

  message(channel: string, entry: StreamEntry): Buffer {
    const { id, json } = entry;
    const frames = framesOf(entry);
    const withFields = (fields: object) =>
      frame(null, `${JSON.stringify(fields).slice(0, -1)},"data":${json}}`);
    if (this.isInbox) frames.forInbox ??= withFields({ channel, id, createdAt: id && timeOf(id) });
    else frames.plain ??= withFields({ channel });
    return (this.isInbox ? frames.forInbox : frames.plain) as Buffer;
  }

  notice(channel: string, type: string, facts?: object): Buffer {
    return frame(null, JSON.stringify({ channel, type, ...facts }), type);
  }
}
