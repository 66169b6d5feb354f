import { Stack } from "aws-cdk-lib";
import type { IBucket } from "aws-cdk-lib/aws-s3";
import type { ITopic } from "aws-cdk-lib/aws-sns";
import { StringParameter } from "aws-cdk-lib/aws-ssm";
import { Construct } from "constructs";
import type { z } from "zod";
import { parseSettings, type settingsSchema } from "../shared/config/settings.ts";
import { Alerts } from "./alerts.ts";
import { Intake } from "./intake.ts";
import { Jobs } from "./jobs.ts";
import { Schedules } from "./schedules.ts";
import { Search } from "./search.ts";
import { Site } from "./site.ts";
import { Storage } from "./storage.ts";

export interface ReadingRoomProps {
  /** What carrel.json would hold. */
  settings?: z.input<typeof settingsSchema>;
}

/** All of Carrel. A stack can hold one, which `carrel --stack <the stack's name>` finds. */
export class ReadingRoom extends Construct {
  readonly archiveBucket: IBucket;
  readonly stateBucket: IBucket;
  readonly alertTopic: ITopic;
  readonly portalUrl: string;
  readonly replayUrl: string;

  constructor(scope: Construct, id: string, props: ReadingRoomProps = {}) {
    super(scope, id);
    const stack = Stack.of(this);
    const settings = parseSettings(props.settings ?? {}, `The settings of ${this.node.path}`);
    const parameterName = `/carrel/${stack.stackName}`;

    const storage = new Storage(this, "Storage", settings);
    const search = new Search(this, "Search");
    const places = {
      CARREL_ARCHIVE_BUCKET: storage.archive.bucketName,
      CARREL_STATE_BUCKET: storage.state.bucketName,
      CARREL_OPENSEARCH_URL: search.url,
      CARREL_INDEX_PREFIX: search.indexPrefix,
    };
    // In the environment, a changed setting replaces running instances at once.
    const backend = {
      storage,
      search,
      environment: { ...places, CARREL_SETTINGS: JSON.stringify(settings) },
    };

    this.alertTopic = new Alerts(this, "Alerts").topic;
    const { queue } = new Jobs(this, "Jobs", backend, this.alertTopic);
    new Intake(this, "Intake", backend, queue);
    new Schedules(this, "Schedules", queue);
    const portal = new Site(this, "Portal", backend, {
      name: "portal",
      staticPaths: ["/static/*"],
      parameterName,
    });
    const replay = new Site(this, "Replay", backend, {
      name: "replay",
      staticPaths: ["/static/*", "/replay/ui.js", "/replay/sw.js"],
      parameterName,
    });
    storage.grantReadThumbnails(portal);
    // A presigned URL carries the rights of whoever signed it.
    storage.grantReadOriginals(replay);
    for (const site of [portal, replay]) storage.grantReadCopies(site);

    this.archiveBucket = storage.archive;
    this.stateBucket = storage.state;
    this.portalUrl = portal.url;
    this.replayUrl = replay.url;
    new StringParameter(this, "Parameter", {
      parameterName,
      simpleName: false,
      description: "Where this Carrel's parts are. Its sites and its command line read this.",
      stringValue: stack.toJsonString({
        portalUrl: portal.url,
        replayUrl: replay.url,
        settings,
        env: { ...places, CARREL_QUEUE_URL: queue.queueUrl },
      }),
    });
  }
}
