import type { Step } from "../../src/protocol";
import { State } from "../states";
import { t } from "../text";
import { layOut, type Slot } from "./layout";

/** In rem, so that the graph follows the size of the text. */
const [STEP_HEIGHT, ROW_HEIGHT, MIN_STEP_WIDTH] = [2.9, 4.4, 7.5];

type Props = { steps: Step[]; chosen?: string; choose: (id: string) => void };

export function Graph({ steps, chosen, choose }: Props) {
  const { slots, rows, span } = layOut(steps);
  const height = (rows - 1) * ROW_HEIGHT + STEP_HEIGHT;
  return (
    <div class="graph">
      <div style={{ height: `${height}rem`, minWidth: `${span * MIN_STEP_WIDTH}rem` }}>
        <svg viewBox={`0 0 100 ${height}`} preserveAspectRatio="none" aria-hidden="true">
          {slots.flatMap((slot) =>
            slot.above.map((from, index) => (
              <path key={index} class={sourceOf(from)?.status} d={edge(from, slot)} />
            )),
          )}
        </svg>
        {slots.map(
          ({ step, row, x, width }) =>
            step && (
              <button
                key={step.id}
                type="button"
                class={`node ${step.status}`}
                style={{
                  top: `${row * ROW_HEIGHT}rem`,
                  height: `${STEP_HEIGHT}rem`,
                  left: `calc(${x - width / 2}% + 3px)`,
                  width: `calc(${width}% - 6px)`,
                }}
                title={[step.phase, step.title].filter(Boolean).join(" › ")}
                aria-description={dependenciesOf(step, steps)}
                aria-pressed={step.id === chosen}
                onClick={() => choose(step.id)}
              >
                <State is={step.status} />
                <span class="name">{step.title}</span>
              </button>
            ),
        )}
      </div>
    </div>
  );
}

function dependenciesOf({ after }: Step, steps: Step[]): string | undefined {
  const titles = steps.filter(({ id }) => after.includes(id)).map(({ title }) => title);
  return titles.length > 0 ? t("After: {0}", titles.join(", ")) : undefined;
}

function sourceOf({ step, above: [slot] }: Slot): Step | undefined {
  return step ?? (slot && sourceOf(slot));
}

/** From the bottom of one slot to the top of the next, and on through it if it is a gap. */
function edge(from: Slot, to: Slot): string {
  const [start, end] = [from.row * ROW_HEIGHT + STEP_HEIGHT, to.row * ROW_HEIGHT];
  const middle = (start + end) / 2;
  return `M${from.x} ${start}C${from.x} ${middle} ${to.x} ${middle} ${to.x} ${end}v${to.step ? 0 : STEP_HEIGHT}`;
}
