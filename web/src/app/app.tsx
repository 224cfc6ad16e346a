import { useEffect, useLayoutEffect, useSyncExternalStore, type ReactNode } from "react";
import { currentTheme, setTheme, watchTheme } from "../theme";
import { PAGES, type PageEntry } from "./pages";
import { Answered } from "./parts/answered";
import { adjust, go, linkTo, usePlace } from "./place";
import { ScopeBar } from "./scope-bar";
import { useAnswer } from "./server";
import { scopeOf, type Session } from "./session";
import { Status } from "./status";

export function App(): ReactNode {
  const session = useAnswer<Session>("session", {});
  return session.answer ? <Shell session={session.answer} /> : <Answered asked={session}>{() => null}</Answered>;
}

function Shell({ session }: { session: Session }): ReactNode {
  const place = usePlace();
  const pages = PAGES.filter((page) => page.isShown(session));
  const page = pages.find(({ name }) => name === place.page) ?? pages[0];
  const props = { session, place, scope: scopeOf(session, place) };
  useEffect(() => {
    document.title = `${page.label} · ${session.title} · jheft`;
  }, [page, session]);
  useDigitKeys(pages);
  return (
    <>
      <header className="masthead">
        <h1 title={session.title}>
          <svg viewBox="0 0 16 16" aria-hidden><path d="M1 11h14v4H1zM1 6h9v4H1zM4 1h4v4H4z" /></svg>
          jheft <span>{session.title}</span>
        </h1>
        <nav aria-label="Pages">
          {pages.map(({ name, label }, i) => (
            <a key={name} href={linkTo({ page: name })} aria-current={name === page.name ? "page" : undefined} aria-keyshortcuts={String(i + 1)} title={`Press ${i + 1}`}>
              {label}
            </a>
          ))}
        </nav>
        <ThemeButton chosen={place.theme} />
      </header>
      <Status />
      {page.timeline && <ScopeBar {...props} subject={page.timeline(props)} />}
      <main key={page.name} className={`page page-${page.name}`} aria-label={page.label}>
        <page.Content {...props} />
      </main>
    </>
  );
}

function useDigitKeys(pages: PageEntry[]): void {
  useEffect(() => {
    const press = (event: KeyboardEvent): void => {
      const isTyping = event.target instanceof HTMLElement && event.target.matches("input, select");
      const page = pages.find((_, i) => event.key === String(i + 1));
      if (page && !isTyping && !event.ctrlKey && !event.metaKey && !event.altKey) go({ page: page.name });
    };
    addEventListener("keydown", press);
    return () => removeEventListener("keydown", press);
  }, [pages]);
}

/** The choice is in the URL, since a browser's storage is lost with each new port. */
function ThemeButton({ chosen }: { chosen?: string }): ReactNode {
  const isDark = useSyncExternalStore(watchTheme, currentTheme) === "dark";
  useLayoutEffect(() => {
    if (chosen === "dark" || chosen === "light") setTheme(chosen);
  }, [chosen]);
  return (
    <button className="theme" aria-label="Dark theme" title="Dark theme" aria-pressed={isDark} onClick={() => adjust({ theme: isDark ? "light" : "dark" })}>
      <svg viewBox="0 0 16 16" aria-hidden><path d="M8 1a7 7 0 1 0 0 14A7 7 0 0 0 8 1zm0 1.4a5.6 5.6 0 0 1 0 11.2z" fillRule="evenodd" /></svg>
    </button>
  );
}
