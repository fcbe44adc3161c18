// The messages that float over the page: conflicts between unsaved edits and changes on disk, and the latest notice or
// error.
import { useEffect } from "react";
import { resolveConflict, useDisk } from "../project/disk";
import { useView } from "../project/view";
import { Button } from "../widgets/buttons";
import { classes } from "../widgets/parts";

const dismiss = (): void => useView.setState({ notice: undefined });

// Shows each conflict until the user resolves it, and the latest notice for long enough to read it.
export function Notices() {
  const notice = useView((view) => view.notice);
  const conflicts = useDisk((disk) => disk.conflicts);
  useEffect(() => {
    const timer = notice && setTimeout(dismiss, 1500 + (notice.isError ? 150 : 60) * notice.text.length);
    return () => clearTimeout(timer);
  }, [notice]);
  return (
    <div className="notices">
      {[...conflicts].map(([file, theirs]) => (
        <div key={file} role="alertdialog" aria-label={file} className="notice warning">
          <span>
            {file} has {theirs ? "changed" : "been removed"} on disk, and you have unsaved changes to it.
          </span>
          <Button run={() => resolveConflict(file, "theirs")}>Take the disk's</Button>
          <Button run={() => resolveConflict(file, "mine")}>Keep mine</Button>
        </div>
      ))}
      {notice && (
        <div role={notice.isError ? "alert" : "status"} className={classes("notice", notice.isError && "error")}>
          <span>{notice.text}</span>
          <Button icon="remove" label="Dismiss" run={dismiss} />
        </div>
      )}
    </div>
  );
}
