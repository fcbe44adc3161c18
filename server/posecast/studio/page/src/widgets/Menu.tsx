// The page's one pop-up menu, which has a search box. Buttons and right clicks fill it with their own items.
import { useState, type KeyboardEvent, type MouseEvent, type ReactNode } from "react";
import { create } from "zustand";
import { tryEdit } from "../project/view";

export interface MenuItem {
  label: string;
  group?: string; // The heading that the item comes under.
  hint?: string; // The item's tooltip.
  run: () => void; // Called when the item is chosen.
}

// The position and the items of the menu while it is open.
interface OpenMenu {
  x: number;
  y: number;
  items: MenuItem[];
}

// The menu's width and maximum height, in pixels.
const [width, height] = [260, 380];
const maxItemsShown = 200;
const useMenu = create<{ opened?: OpenMenu }>(() => ({}));
const close = (): void => useMenu.setState({ opened: undefined });

// Opens the menu at a point in the window, moved if necessary so that it fits on the screen.
export function openMenu(at: { clientX: number; clientY: number }, items: MenuItem[]): void {
  const [x, y] = [Math.min(at.clientX, innerWidth - width - 8), Math.min(at.clientY, innerHeight - height - 8)];
  useMenu.setState({ opened: { x, y: Math.max(y, 0), items } });
}

// A button that opens the menu. `items` is called on each click, to build the menu's contents.
export function MenuButton(props: {
  items: () => MenuItem[];
  children: ReactNode;
  label?: string;
  className?: string;
}) {
  const open = (event: MouseEvent): void => {
    const { left, bottom } = event.currentTarget.getBoundingClientRect();
    event.stopPropagation();
    openMenu({ clientX: left, clientY: bottom + 2 }, props.items());
  };
  return (
    <button
      className={props.className}
      aria-haspopup="menu"
      aria-label={props.label}
      title={props.label}
      onClick={open}
    >
      {props.children}
    </button>
  );
}

// The open menu: a search box above the items that match it. The arrow keys, Enter and Escape operate it.
function Popup({ x, y, items }: OpenMenu) {
  const [search, setSearch] = useState("");
  const [current, setCurrent] = useState(0);
  const found = items.filter(({ label }) => label.toLowerCase().includes(search.toLowerCase())).slice(0, maxItemsShown);
  const choose = (item: MenuItem | undefined): void => {
    close();
    if (item) tryEdit(item.run);
  };
  const onKey = (event: KeyboardEvent): void => {
    const move = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (move) setCurrent((current + move + found.length) % (found.length || 1));
    else if (event.key === "Enter") choose(found[current]);
    else if (event.key === "Escape") close();
    else return;
    event.preventDefault();
  };
  return (
    <div
      className="menu"
      style={{ left: x, top: y, width, maxHeight: height }}
      onPointerDown={(event) => event.stopPropagation()}
    >
      <input
        autoFocus
        aria-label="Search the menu"
        placeholder="Search"
        value={search}
        onKeyDown={onKey}
        onChange={(event) => {
          setSearch(event.target.value);
          setCurrent(0);
        }}
      />
      <div role="menu">
        {found.map((item, i) => (
          <div key={i}>
            {item.group !== found[i - 1]?.group && <h4>{item.group}</h4>}
            <button
              role="menuitem"
              className={i === current ? "current" : ""}
              title={item.hint}
              ref={(button) => void (i === current && button?.scrollIntoView({ block: "nearest" }))}
              onClick={() => choose(item)}
            >
              {item.label}
            </button>
          </div>
        ))}
        {found.length === 0 && <p className="hint">Nothing matches.</p>}
      </div>
    </div>
  );
}

// Shows the menu while it is open, over a backdrop that closes it. The app renders this once.
export function Menu() {
  const opened = useMenu((menu) => menu.opened);
  if (!opened) return null;
  return (
    <div className="backdrop" onPointerDown={close} onContextMenu={(event) => event.preventDefault()}>
      <Popup {...opened} />
    </div>
  );
}
