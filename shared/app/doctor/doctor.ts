import { messageOf } from "../../base/errors.ts";
import { parseSeams, type Seams } from "../../config/back-ends.ts";
import { type OpenCarrel, openCarrel } from "../open.ts";
import { checkCors } from "./cors.ts";
import { examine, type Finding, fault } from "./finding.ts";
import { checkGrants } from "./grants.ts";
import { checkArchive, checkCatalog, checkDisks, checkIndex, checkQueue } from "./holdings.ts";
import { checkPortal, checkReplay, LOCAL_SITES } from "./sites.ts";

const REACH_STORE =
  "Check that the folder or bucket exists and can be reached, and that you have the rights to it.";
const RESTORE = 'If an object is damaged or lost, run "carrel catalog restore".';
const REACH_SITE =
  "Check that the site's host name points at its distribution, as the stack's DnsRecords output says.";
const MEND_OTHERS = "Mend the faults above first.";

/** Tries each part of a home or a stack. One fault does not keep the other parts from being tried. */
export async function diagnose({ home, stack }: { home: string; stack?: string }): Promise<Finding[]> {
  let carrel: OpenCarrel;
  try {
    carrel = await openCarrel({ home, stack, setUp: false, paired: false });
  } catch (error) {
    const repair = stack
      ? "Check the stack's name, and your AWS credentials and region."
      : "Correct carrel.json, the CARREL_ variables or the home's permissions.";
    return [{ check: "settings", ...fault(messageOf(error), repair) }];
  }
  try {
    const deployed = stack ? await (await import("../../config/stack.ts")).readStack(stack) : undefined;
    const sites = deployed?.addresses;
    const origin = (sites ?? LOCAL_SITES).replayUrl;
    const { disks } = carrel.index;
    return await Promise.all([
      examine("catalog", `${REACH_STORE} ${RESTORE}`, () => checkCatalog(carrel)),
      examine("archive", REACH_STORE, () => checkArchive(carrel)),
      examine("archive CORS", REACH_STORE, () => checkCors(carrel.archive, origin)),
      examine("state CORS", REACH_STORE, () => checkCors(carrel.derived, origin)),
      examine("grants", REACH_STORE, () => checkGrants(carrel.archive)),
      ...(await bucketChecks(deployed?.seams ?? parseSeams(process.env, "The environment"), Boolean(stack))),
      examine("index", "Do as the message says, or check that the server runs and lets you in.", () =>
        checkIndex(carrel),
      ),
      ...(disks
        ? [
            examine("search disk", "Check that the server runs, and lets you read _cat/allocation.", () =>
              checkDisks(disks),
            ),
          ]
        : []),
      examine(
        "queue",
        "Do as the message says, or check that the queue exists and that you may read it and its dead-letter queue.",
        () => checkQueue(carrel),
      ),
      ...(deployed
        ? [
            examine(
              "triggers",
              "Check that you may call events:DescribeRule and lambda:ListEventSourceMappings. " +
                "If a rule or a trigger was deleted, CloudFormation's drift detection shows what to make again.",
              async () => (await import("./triggers.ts")).checkTriggers(deployed),
            ),
            examine(
              "floods",
              "Check that you may call lambda:GetFunctionConcurrency and lambda:GetAccountSettings.",
              async () => (await import("./floods.ts")).checkFloods(deployed.shares),
            ),
          ]
        : []),
      ...(sites ? [examine("portal", REACH_SITE, () => checkPortal(sites))] : []),
      examine("replay", sites ? `${MEND_OTHERS} ${REACH_SITE}` : MEND_OTHERS, () =>
        checkReplay(carrel, sites),
      ),
    ]);
  } finally {
    await carrel.close();
  }
}

/** Imported only for buckets, so that a home in a folder never loads the AWS SDK. */
async function bucketChecks(seams: Seams, needsEvents: boolean): Promise<Promise<Finding>[]> {
  const { CARREL_ARCHIVE_BUCKET: archive, CARREL_STATE_BUCKET: state } = seams;
  if (!state) return [];
  const { checkEvents, checkVersioning } = await import("./bucket.ts");
  const s3 = (await import("../../storage/s3-client.ts")).s3Client();
  const repair = "Check that the bucket exists, and that you may read its settings.";
  return [
    ...(archive ? [examine("archive versions", repair, () => checkVersioning(s3, archive))] : []),
    examine("state versions", repair, () => checkVersioning(s3, state)),
    ...(archive && needsEvents ? [examine("events", repair, () => checkEvents(s3, archive))] : []),
  ];
}
