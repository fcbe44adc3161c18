// The page's entry point. It loads the rest of the page, or shows why that failed.
import "@xyflow/react/dist/style.css";
import { createRoot } from "react-dom/client";
import "./styles/base.css";
import "./styles/frame.css";
import "./styles/canvas.css";
import "./styles/forms.css";
import "./styles/timeline.css";

const root = createRoot(document.getElementById("root") as HTMLElement, {
  onCaughtError: (error) => reportError(error),
});

// The other modules fetch the schemas from the program as they load, which fails without the right token. So they are
// imported here, where that failure can be shown.
import("./frame/start")
  .then(({ start }) => start(root))
  .catch((error: unknown) =>
    root.render(
      <p className="empty" role="alert">
        {error instanceof Error ? error.message : String(error)}
      </p>,
    ),
  );
