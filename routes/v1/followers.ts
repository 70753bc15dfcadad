import { z } from "zod";
import { Reply, route } from "../http/route.js";
import { exampleOf, Name, pageFields, pageOf } from "../http/schemas.js";

const TopicPath = z.object({ topic: Name.meta({ example: "product:FL-001" }) });
const FollowerPath = TopicPath.extend({ userId: Name.meta({ example: "user123" }) });

const Follower = z.object({ userId: z.string() }).meta({ id: "Follower", example: { userId: "user123" } });

const FollowerPage = pageOf(Follower)
  .extend({
    total: z.int().optional().meta({ description: "All the topic's followers. Absent with `alsoFollowing`" }),
  })
  .meta({ id: "FollowerPage", example: { items: [exampleOf(Follower)], next: null, total: 1 } });

export const followerRoutes = [
  route({
    id: "listFollowers",
    method: "get",
    path: "/followers/{topic}",
    summary: "List and count a topic's followers",
    description: "In order of user id. With `alsoFollowing`, a page can be short or empty before the end.",
    params: TopicPath,
    query: z.strictObject({
      ...pageFields,
      alsoFollowing: Name.optional().meta({ description: "Only those who follow this topic too" }),
    }),
    resources: ({ query }) => (query.alsoFollowing === undefined ? [] : [query.alsoFollowing]),
    replies: { 200: FollowerPage },
    handle: async ({ kit: { followers }, params: { topic }, query }) => {
      const [page, total] = await Promise.all([
        followers.list(topic, query),
        query.alsoFollowing === undefined ? followers.count(topic) : undefined,
      ]);
      return { ...page, total };
    },
  }),
  route({
    id: "putFollower",
    method: "put",
    path: "/followers/{topic}/{userId}",
    summary: "Make a user follow a topic",
    description: "Followers of `product:<sku>` are notified when its price drops.",
    params: FollowerPath,
    replies: { 200: Follower, 201: Follower },
    handle: async ({ kit, params: { topic, userId } }) =>
      new Reply((await kit.followers.follow(topic, userId)) ? 201 : 200, { userId }),
  }),
  route({
    id: "deleteFollower",
    method: "delete",
    path: "/followers/{topic}/{userId}",
    summary: "Stop a user following a topic",
    params: FollowerPath,
    replies: { 204: null },
    handle: async ({ kit, params: { topic, userId } }) => {
      await kit.followers.unfollow(topic, userId);
    },
  }),
];
