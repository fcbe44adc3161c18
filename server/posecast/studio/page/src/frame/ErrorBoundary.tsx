// Keeps an exception during rendering from blanking the whole page, which would take Undo and Save with it.
import { Component, type ReactNode } from "react";
import { messageOf } from "../api";
import { Button } from "../widgets/buttons";

// Renders its children, or a message with a button to try again if one of them throws.
export class ErrorBoundary extends Component<{ children: ReactNode }, { fault?: string }> {
  override state: { fault?: string } = {};

  static getDerivedStateFromError(error: unknown) {
    return { fault: messageOf(error) };
  }

  override render(): ReactNode {
    if (this.state.fault === undefined) return this.props.children;
    return (
      <div className="empty" role="alert">
        <p>The studio could not draw this: {this.state.fault}. Your edits are still there, to save or to undo.</p>
        <Button run={() => this.setState({ fault: undefined })}>Try again</Button>
      </div>
    );
  }
}
