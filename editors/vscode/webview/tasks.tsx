import type { TaskInfo } from "../src/protocol";
import { Actions, Fold } from "./controls";
import { State } from "./states";
import { t } from "./text";

/** The chat's sub-agents. The list folds once none is working. */
export function Tasks({ tasks }: { tasks: TaskInfo[] }) {
  if (tasks.length === 0) return null;
  const ended = tasks.filter(({ status }) => status !== "running").length;
  return (
    <Fold
      class="tasks"
      open={ended < tasks.length}
      summary={t("{0} of {1} tasks finished", ended, tasks.length)}
    >
      {() => (
        <ul>
          {tasks.map(({ id, agent, title, status, activity, actions }) => (
            <li key={id} class={status}>
              <State is={status} />
              <div>
                <div class="task">
                  <span class="clip" title={title}>
                    {title}
                  </span>
                  <span class="agent">{agent}</span>
                </div>
                <div class={status === "running" ? "clip live" : "clip muted"} title={activity}>
                  {activity}
                </div>
                <Actions actions={actions} primary={false} />
              </div>
            </li>
          ))}
        </ul>
      )}
    </Fold>
  );
}
