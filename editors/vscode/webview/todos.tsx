import type { Todo } from "../src/protocol";
import { Fold } from "./controls";
import { State } from "./states";
import { t } from "./text";

/** The model's checklist. It folds once all is done. */
export function Todos({ items }: { items: Todo[] }) {
  if (items.length === 0) return null;
  const done = items.filter(({ status }) => status === "done").length;
  return (
    <Fold class="todos" open={done < items.length} summary={t("{0} of {1} steps done", done, items.length)}>
      {() => (
        <ul>
          {items.map(({ text, status }, index) => (
            <li key={index} class={status}>
              <State is={status} />
              {text}
            </li>
          ))}
        </ul>
      )}
    </Fold>
  );
}
