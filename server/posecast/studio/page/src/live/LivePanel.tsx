// The side panel of the Live tab, where the user connects to a server and picks a world and a character.
import { useState } from "react";
import { useDocuments } from "../project/documents";
import { graphSuffix } from "../project/paths";
import { Button } from "../widgets/buttons";
import { Choice, NameInput } from "../widgets/inputs";
import { classes, Panel } from "../widgets/parts";
import { connect, disconnect, pickWorld, useLive, watch } from "./live";

// The form that connects to a server, or disconnects from it.
function Server() {
  const address = useLive((live) => live.address);
  const [token, setToken] = useState("");
  const isConnected = useLive(({ worlds }) => worlds !== undefined);
  return (
    <form
      className="stack"
      onSubmit={(event) => {
        event.preventDefault();
        void (isConnected ? disconnect() : connect(address.trim(), token.trim()));
      }}
    >
      <input
        aria-label="Address"
        value={address}
        disabled={isConnected}
        onChange={(event) => useLive.setState({ address: event.target.value })}
      />
      {!isConnected && (
        <input
          aria-label="Token"
          type="password"
          autoComplete="off"
          placeholder="A controller's token, if it needs one"
          value={token}
          onChange={(event) => setToken(event.target.value)}
        />
      )}
      <button className={isConnected ? "" : "primary"}>{isConnected ? "Disconnect" : "Connect"}</button>
    </form>
  );
}

// Shows the connection form and, once connected, the choice of world and the list of its characters.
export function LivePanel() {
  const { worlds, world, characters, character, graph, error } = useLive();
  const hasFile = useDocuments(({ documents }) => documents.has(graph + graphSuffix));
  return (
    <>
      <Panel title="Server">
        <Server />
        {error && <p className="message error">{error}</p>}
        {worlds?.length === 0 && <p className="hint">It has no worlds.</p>}
      </Panel>
      {world !== "" && (
        <Panel
          title="Characters"
          action={<Button icon="restart" label="List them again" run={() => void pickWorld(world)} />}
        >
          <div className="stack">
            <Choice
              label="World"
              chosen={world}
              choices={worlds?.map(({ name }) => name) ?? []}
              onChoice={(name) => void pickWorld(name)}
            />
            <NameInput
              className=""
              label="Character's id"
              placeholder="An id"
              text={character}
              onName={(id) => void watch(id)}
            />
          </div>
          <div className="list short">
            {characters.map(({ id, gameId, states }) => (
              <button
                key={id}
                className={classes("item", id === character && "selected")}
                onClick={() => void watch(id)}
              >
                #{id} {gameId !== "0" && `(${gameId})`} <small>{states.join(" · ")}</small>
              </button>
            ))}
          </div>
          {character && graph && !hasFile && (
            <p className="message warning">
              It plays {graph}, and this folder has no {graph + graphSuffix} to show that on.
            </p>
          )}
        </Panel>
      )}
    </>
  );
}
