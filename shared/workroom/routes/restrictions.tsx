import { Hono } from "hono";
import * as z from "zod";
import { BadInputError } from "../../base/errors.ts";
import { english } from "../../base/messages.ts";
import {
  addRestriction,
  describeRestriction,
  liftRestriction,
  previewRestriction,
} from "../../crawls/restrictions.ts";
import { done, formOf, optional, type WorkroomEnv } from "../context.ts";
import { Restrictions } from "../views/restrictions.tsx";

const target = {
  url: optional,
  match: z.enum(["exact", "prefix", "host", "domain"]).optional(),
  from: optional,
  to: optional,
  crawl: optional,
};

export const restrictionRoutes = new Hono<WorkroomEnv>()
  .get("/", async (c) => {
    const { data: asked } = z.object(target).safeParse(c.req.query());
    if (!asked || Object.keys(c.req.query()).length === 0) return c.render(<Restrictions asked={{}} />);
    try {
      return c.render(<Restrictions asked={asked} reach={await previewRestriction(c.var.carrel, asked)} />);
    } catch (error) {
      if (!(error instanceof BadInputError)) throw error;
      c.status(400);
      return c.render(<Restrictions asked={asked} problem={english(error.reason)} />);
    }
  })
  .post("/", async (c) => {
    const rule = await formOf(c, { ...target, reason: z.string().max(4000), until: optional });
    const added = await addRestriction(c.var.carrel, rule, c.var.visitor.name);
    return done(c, `Withdrawn from the public: ${describeRestriction(added)}`, "/workroom/restrictions");
  })
  .post("/:id/lift", async (c) => {
    const lifted = await liftRestriction(c.var.carrel, c.req.param("id"), c.var.visitor.name);
    return done(c, `Lifted: ${describeRestriction(lifted)}`, "/workroom/restrictions");
  });
