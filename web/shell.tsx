import { useEffect, useRef } from "preact/hooks";
import { forgetKey } from "./api/key.js";
import { CurrentQuestion } from "./components/confirm.js";
import { HealthBadges, HealthNote } from "./components/health.js";
import { Icon } from "./components/icon.js";
import { View } from "./components/layout.js";
import { Empty, Loading } from "./components/states.js";
import { StraySpaces } from "./components/stray-spaces.js";
import { Toast } from "./components/toast.js";
import { keepFocusNear } from "./focus.js";
import { useVitals } from "./hooks/use-vitals.js";
import logo from "./logo.svg";
import { DESTINATIONS, HOME } from "./navigation.js";
import { linkTo, place } from "./place.js";
import { CurrentService, useService } from "./service.js";
import { useStore } from "./store.js";

export function Shell() {
  const { view, params } = useStore(place);
  const service = useService();
  // Sampled here, so that the charts go on while another view is open.
  const vitals = useVitals();
  const main = useRef<HTMLElement>(null);
  const current = DESTINATIONS.find((destination) => destination.view === view) ?? HOME;
  const { readiness, isAway, ownKey } = service;
  const lacksShop = readiness !== undefined && !readiness.stores.database;

  useEffect(() => keepFocusNear(main.current as HTMLElement), []);
  useEffect(() => {
    document.title = `${current.title} · Corral`;
    // As after a page load: the keyboard and a screen reader start at the new view.
    main.current?.focus({ preventScroll: true });
    scrollTo(0, 0);
  }, [current, params.name, params.id, params.key]);

  function content() {
    if (current.needsShop && lacksShop) return <NoShop title={current.title} />;
    if (current.needsShop && !readiness && !isAway) return <Loading />;
    return <current.Component key={params.name} params={params} vitals={vitals} />;
  }

  return (
    <CurrentService.Provider value={service}>
      <div class="shell">
        <header class="sidebar">
          <button type="button" class="skip" onClick={() => main.current?.focus()}>
            Skip to content
          </button>
          <a class="brand" href={linkTo(HOME.view)}>
            <img src={logo} alt="" /> Corral
          </a>
          <nav aria-label="Views">
            {DESTINATIONS.filter(({ needsShop }) => !(needsShop && lacksShop)).map(({ view, title }) => (
              <a key={view} href={linkTo(view)} aria-current={view === current.view ? "page" : undefined}>
                <Icon name={view} />
                {title}
              </a>
            ))}
          </nav>
          <div class="service">
            <HealthBadges service={service} />
            <a href="docs">API reference</a>
            <button type="button" class="link" title={ownKey?.name} onClick={() => forgetKey()}>
              Forget key
            </button>
          </div>
        </header>
        <main ref={main} tabIndex={-1}>
          <HealthNote service={service} />
          <StraySpaces params={params} />
          {content()}
        </main>
        <CurrentQuestion />
        <Toast />
      </div>
    </CurrentService.Provider>
  );
}

function NoShop({ title }: { title: string }) {
  return (
    <View title={title}>
      <Empty title="This service runs without the shop">
        Pass <code>shop</code> to <code>createApp</code> to serve a catalog and orders.
      </Empty>
    </View>
  );
}
