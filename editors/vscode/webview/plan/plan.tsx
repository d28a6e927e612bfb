import { Fragment } from "preact";
import { useState } from "preact/hooks";
import type { Plan, Step } from "../../src/protocol";
import { Actions, Fold, Icon } from "../controls";
import { Literal, Script } from "../literal";
import { Markdown } from "../markdown/markdown";
import { State } from "../states";
import { t } from "../text";
import { Graph } from "./graph";

export function hasEnded({ status }: Plan): boolean {
  return status === "done" || status === "rejected";
}

/** Until a plan runs, every step is spelled out: approval allows their checks. Then the graph stands for them. */
export function PlanCard({ plan, isLatest }: { plan: Plan; isLatest: boolean }) {
  const { title, status, summary, risks, steps, message, actions } = plan;
  const [chosen, setChosen] = useState<string>();
  const proposed = status === "proposed";
  const isListed = (step: Step) =>
    proposed ||
    step.id === chosen ||
    step.status === "failed" ||
    (status === "paused" && step.status !== "done");
  const listed = steps.filter(isListed);
  const choose = (id: string) => {
    setChosen(id === chosen ? undefined : id);
    requestAnimationFrame(() => document.querySelector(".step.chosen")?.scrollIntoView({ block: "nearest" }));
  };
  const heading = (
    <>
      <h2>{title}</h2>
      {!proposed && (
        <span class="count">{`${steps.filter((step) => step.status === "done").length}/${steps.length}`}</span>
      )}
    </>
  );
  return (
    <Fold
      class={`card plan ${status}`}
      open={!hasEnded(plan) || (isLatest && status === "done")}
      summary={heading}
    >
      {() => (
        <div class="body">
          {proposed && summary && <Markdown text={summary} />}
          <Graph steps={steps} chosen={chosen} choose={choose} />
          {listed.map((step, index) => (
            <Fragment key={step.id}>
              {step.phase && step.phase !== listed[index - 1]?.phase && <h3>{step.phase}</h3>}
              <StepView step={step} chosen={step.id === chosen} withActions={!proposed} />
            </Fragment>
          ))}
          {proposed && risks.length > 0 && (
            <section class="risks">
              <h3>{t("Risks")}</h3>
              {risks.map((risk, index) => (
                <div key={index}>
                  <Icon name="warning" />
                  <Markdown text={risk} />
                </div>
              ))}
            </section>
          )}
          <p class="muted" role="status">
            {message}
          </p>
          <Actions
            key={`${status} ${plan.revision}`}
            actions={actions}
            primary={status !== "running" && !hasEnded(plan)}
            guarded
          />
        </div>
      )}
    </Fold>
  );
}

function StepView({ step, chosen, withActions }: { step: Step; chosen: boolean; withActions: boolean }) {
  const { title, status, detail, files, check, note, actions } = step;
  return (
    <section class={`step ${status}${chosen ? " chosen" : ""}`}>
      <State is={status} />
      <div>
        <strong>{title}</strong>
        {detail && <Markdown text={detail} />}
        {files.length > 0 && (
          <p class="paths">
            <Literal text={files.join(", ")} />
          </p>
        )}
        {check && (
          <div class="check">
            <span>{t("Check")}</span>
            <Script text={check} />
          </div>
        )}
        {note && <p class="why">{note}</p>}
        {(withActions || chosen) && <Actions actions={actions} primary={false} />}
      </div>
    </section>
  );
}
