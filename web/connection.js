/* exported Connection */

/** The referee answers every request well within this time, even a poll for events when there are no new events. */
const REQUEST_TIMEOUT_MS = 6000;
const RETRY_MS = 400;
/** Fewer failures in a row are not worth telling the user about. */
const FAILURES_TO_REPORT = 4;

/** The page's connection to the referee: see src/live/server.rs. */
class Connection {
  /** @param {(isLost: boolean) => void} report */
  constructor(report) {
    this.report = report;
  }

  /**
   * Tries until the referee answers. That is safe, because a command names its turn and so cannot count twice.
   * @param {string} path
   * @param {Record<string, string | number>} query
   * @param {RequestInit} [options]
   * @returns {Promise<any>} The answer, or null if the request was refused.
   */
  async ask(path, query, options) {
    const address = new URL(path + location.search, location.href);
    Object.entries(query).forEach(([name, value]) => address.searchParams.set(name, String(value)));
    for (let failures = 1; ; failures++) {
      try {
        const response = await fetch(address, { ...options, signal: AbortSignal.timeout(REQUEST_TIMEOUT_MS) });
        if (response.status < 500) {
          const answer = response.ok ? await response.json() : null;
          this.report(false);
          return answer;
        }
      } catch {
        // The request was dropped, or took too long.
      }
      if (failures >= FAILURES_TO_REPORT) this.report(true);
      await new Promise((resume) => setTimeout(resume, RETRY_MS * Math.min(failures, FAILURES_TO_REPORT)));
    }
  }

  /**
   * @param {string} name
   * @param {number} turn
   * @param {Move} [move]
   */
  command(name, turn, move) {
    return this.ask(name, { turn }, { method: "POST", body: JSON.stringify(move) });
  }
}
