// SPDX-License-Identifier: AGPL-3.0-or-later
// The service worker. wabac rewrites what an archived page loads, and `Store` fetches each record for it.
import { API, type Collection, SWCollections, SWReplay } from "@webrecorder/wabac/swlib";
import { PAGE_POLICY, Store } from "./store.ts";

/** Each crawl is a collection to wabac. None is kept in the browser's storage, where archived scripts could alter it. */
class Crawls extends SWCollections {
  override async _initDB() {}
  override registerListener() {}

  override async loadAll() {
    return true;
  }

  override async loadColl(name: string): Promise<Collection | null> {
    if (!/^[0-9a-f]{1,64}$/.test(name)) return null;
    const config = {
      decode: true,
      sourceUrl: "",
      dbname: "",
      extraConfig: { csp: PAGE_POLICY, noPostToGet: true },
    };
    return this._createCollection({ name, type: "archive", store: new Store(name), config });
  }
}

class NoApi extends API {
  override async apiResponse() {
    return new Response(null, { status: 404 });
  }
}

class Player extends SWReplay {
  override handleFetch(event: FetchEvent): Promise<Response> {
    // A link that is opened in a new tab would have no banner. The replay host sends it on to the portal.
    return event.request.destination === "document" ? fetch(event.request) : super.handleFetch(event);
  }
}

new Player({ CollectionsClass: Crawls, ApiClass: NoApi });
