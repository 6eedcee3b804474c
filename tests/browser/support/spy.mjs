// Listens in on what the page and its receiver say to each other.

function spyInPage() {
  const log = { opened: [], sent: [], frames: [] };
  globalThis.spied = log;
  const postToWorker = Worker.prototype.postMessage;
  Worker.prototype.postMessage = function (opening, transfer) {
    log.opened.push(Object.fromEntries(new URL(opening.url).searchParams));
    postToWorker.call(this, opening, transfer);
  };
  globalThis.MessageChannel = class extends MessageChannel {
    constructor() {
      super();
      const post = this.port1.postMessage.bind(this.port1);
      this.port1.postMessage = (message, transfer) => {
        if (message.send) log.sent.push(message.send);
        post(message, transfer);
      };
      this.port1.addEventListener("message", ({ data: { frame } }) => {
        if (!frame) return;
        const { format, step, count, journey, bitmap } = frame;
        log.frames.push({ format, step, count, width: bitmap?.width, height: bitmap?.height, ...journey });
      });
    }
  };
}

export const spy = (page) => page.addInitScript(spyInPage);

/** The queries of the sockets that a page has `opened`, the messages that it has `sent`, and its `frames`. */
export const spied = (page) => page.evaluate("spied");

export const lastFrame = (page) => page.evaluate("spied.frames.at(-1)");
