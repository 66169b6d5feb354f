import { basename, dirname } from "node:path";
import type { Command } from "commander";
import { openCarrel } from "../../shared/open.ts";
import { backUp, backupsOf } from "../../shared/operations/backup.ts";
import { restoreCatalog } from "../../shared/operations/restore.ts";
import { FolderStore } from "../../shared/storage/folder-store.ts";
import { count, table } from "../output.ts";
import { type GlobalOptions, printResult, withCarrel } from "../session.ts";
import { nonEmpty } from "../usage.ts";

export function addCatalogCommand(program: Command): void {
  const catalog = program.command("catalog").description("back up the catalog, and restore it");

  catalog
    .command("backup")
    .description("save the whole catalog as one file")
    .action((_, command: Command) =>
      withCarrel(command, { runsJobs: false }, async (carrel) => {
        const saved = { name: await backUp(carrel), location: carrel.backups.location };
        printResult(command, saved, () => [`Saved ${saved.name} in ${saved.location}`]);
      }),
    );

  catalog
    .command("backups")
    .description("list the backups, oldest first")
    .action((_, command: Command) =>
      unpaired(command, async (carrel) => {
        const all = await backupsOf(carrel);
        const rows = all.map(({ name, size }) => [name, size]);
        printResult(command, all, () =>
          all.length > 0 ? table([["NAME", "BYTES"], ...rows]) : ["No backups"],
        );
      }),
    );

  catalog
    .command("restore")
    .description("put back whatever the catalog lacks")
    .argument("[backup]", "a backup's name, or a file (default: the latest backup)", nonEmpty)
    .action((given: string | undefined, _, command: Command) =>
      unpaired(command, async (carrel) => {
        const names = (await backupsOf(carrel)).map(({ name }) => name);
        const name = given ?? names.at(-1);
        if (!name) throw new Error(`There is no backup in ${carrel.backups.location}`);
        const store = names.includes(name) ? carrel.backups : new FolderStore(dirname(name));
        const object = await store.head(basename(name));
        if (!object) throw new Error(`There is no backup ${name}. "carrel catalog backups" lists them.`);
        const restored = await restoreCatalog(carrel, store.open(object));
        printResult(command, { name, restored }, () => [
          `Put back ${count(restored, "object")} from ${name}`,
          "Restrictions and changes of access that were lost, and are newer than the backup, must be made again.",
          'Run "carrel index" to catch up with the archive.',
        ]);
      }),
    );
}

/** Opens the installation even if its catalog is lost, which every other command refuses to do. */
async function unpaired(command: Command, work: Parameters<typeof withCarrel>[2]): Promise<void> {
  const { home, stack } = command.optsWithGlobals<GlobalOptions>();
  const carrel = await openCarrel({ home, stack, setUp: false, paired: false });
  await work(carrel).finally(() => carrel.close());
}
