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

// The rest needs the program's schemas as it loads, so it fails to without the right token.
import("./frame/start")
  .then(({ start }) => start(root))
  .catch((error: unknown) =>
    root.render(
      <p className="empty" role="alert">
        {error instanceof Error ? error.message : String(error)}
      </p>,
    ),
  );
