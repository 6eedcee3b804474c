import "uplot/dist/uPlot.min.css";
import "./styles/base.css";
import "./styles/forms.css";
import "./styles/home.css";
import "./styles/jobs.css";
import "./styles/session.css";
import "./styles/controls.css";
import "./styles/workbench.css";
import { onUnauthorized, rest } from "./api/rest";
import { currentToken, keepToken, shareToken } from "./api/token";
import { dropToken, parseRoute, type Route, replaceRoute } from "./route";
import { homePage } from "./ui/home/page";
import { jobsPage } from "./ui/jobs/page";
import { loginPage } from "./ui/login";
import { sessionPage } from "./ui/session/page";

let shown = new AbortController();

/** Ends the current page. Whatever a page starts, it stops when its signal aborts. */
function nextPage(): AbortSignal {
  shown.abort();
  shown = new AbortController();
  return shown.signal;
}

async function onlySession(): Promise<string | null> {
  const [first, second] = await rest.sessions().catch(() => []);
  return first && !second ? first.name : null;
}

function pageFor(route: Route, signal: AbortSignal): HTMLElement {
  if (route.session !== null) return sessionPage(route.session, route, signal);
  return route.jobs || route.job !== null ? jobsPage(route.job, signal) : homePage(signal);
}

async function navigate(token: string | null): Promise<void> {
  const signal = nextPage();
  const route = parseRoute(location.hash);
  if (token !== null) {
    keepToken(token);
    dropToken();
    // A refusal shows the login page by itself.
    rest.access().then(shareToken, () => {});
    if (route.session === null && !route.jobs && route.job === null) {
      route.session = await onlySession();
      if (signal.aborted) return;
      replaceRoute(route.session, route.wish);
    }
  }
  const { session } = route;
  document.title = session === null ? "Shoal" : `${session} · Shoal`;
  document.body.replaceChildren(pageFor(route, signal));
  scrollTo(0, 0);
}

let offeredToken = false;

function followAddress(): void {
  const { token } = parseRoute(location.hash);
  offeredToken = token !== null;
  void navigate(token);
}

onUnauthorized(() => {
  // Several requests may be refused at once, and a later refusal must not wipe what is being typed.
  if (!shown.signal.aborted) {
    shown.abort();
    const login = (token: string) => {
      offeredToken = true;
      void navigate(token);
    };
    document.body.replaceChildren(loginPage(offeredToken || currentToken() !== null, login));
    document.querySelector("input")?.focus();
  }
});
addEventListener("hashchange", followAddress);
followAddress();
