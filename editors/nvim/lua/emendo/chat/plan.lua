--- A session's plan and tasks, as passages.
local text = require('emendo.text')
local tr = require('emendo.locale').tr

local M = {}

--- Of a plan that is running, which must leave room for the reply above it.
local RUNNING_STEPS = 8
local STEP_GROUPS = {
  running = 'EmendoTool',
  done = 'EmendoDone',
  failed = 'EmendoError',
  blocked = 'EmendoConflict',
  skipped = 'EmendoMuted',
  undone = 'EmendoMuted',
}

---@param plan emendo.Plan
---@return boolean
function M.is_over(plan)
  return plan.status == 'done' or plan.status == 'rejected'
end

--- A line that Enter presses.
---@param action emendo.PickOption
---@return emendo.Passage
function M.action(action)
  return {
    style = 'plan',
    text = '→ ' .. text.label(action.label),
    about = { command = action.command },
    joined = true,
  }
end

--- What the plan says, beyond its graph.
---@param plan emendo.Plan
---@return emendo.Passage[]
function M.document(plan)
  local passages, phase =
    { { style = 'heading', text = text.label(plan.title) }, { style = 'reply', text = plan.summary } }, ''
  for number, step in ipairs(plan.steps) do
    local lines =
      { ('- **%s: %s**'):format(text.label(step.id), text.label(step.title)), unpack(text.lines(step.detail)) }
    lines[#lines + 1] = step.files[1] and '`' .. text.printable(table.concat(step.files, '`, `')) .. '`'
    if step.phase ~= phase then
      table.insert(passages, { style = 'shown', text = text.printable(step.phase), group = 'EmendoHeading' })
    end
    local joined = step.phase == phase and number > 1 or step.phase ~= phase and step.phase ~= ''
    table.insert(
      passages,
      { style = 'reply', text = table.concat(lines, '\n  '), joined = joined, about = { step = step.id } }
    )
    phase = step.phase
  end
  if plan.risks[1] then
    table.insert(passages, { style = 'shown', text = tr('Risks', '风险'), group = 'EmendoHeading' })
    local risks = '- ' .. table.concat(vim.tbl_map(text.printable, plan.risks), '\n- ')
    table.insert(passages, { style = 'reply', text = risks, joined = true })
  end
  return passages
end

---@param plan emendo.Plan
---@return integer first
---@return integer last
local function steps_shown(plan)
  if plan.status ~= 'running' then
    return 1, #plan.steps
  end
  local current = vim.fn.index(
    vim.tbl_map(function(step)
      return step.status
    end, plan.steps),
    'running'
  )
  local first = math.max(1, math.min(current, #plan.steps - RUNNING_STEPS + 1))
  return first, math.min(#plan.steps, first + RUNNING_STEPS - 1)
end

--- The graph with its status, the checks that approval allows, and what the user can do.
---@param plan emendo.Plan
---@param is_busy boolean? A turn is running, so a plan that is not takes one line.
---@return emendo.Passage[]
function M.card(plan, is_busy)
  local passages = { { style = 'plan', text = text.label(plan.title), group = 'EmendoHeading' } }
  local function add(words, group, about, style)
    table.insert(passages, { style = style or 'plan', text = words, group = group, about = about, joined = true })
  end
  if is_busy and plan.status ~= 'running' then
    return passages
  end
  local first, last = steps_shown(plan)
  for index = first, last do
    local step = plan.steps[index]
    add(text.label(plan.lines[index] or step.title), STEP_GROUPS[step.status], { step = step.id })
  end
  if last - first + 1 < #plan.steps then
    add(tr('Steps %d to %d of %d', '第 %d 至 %d 步，共 %d 步', first, last, #plan.steps), 'EmendoMuted')
  end
  local awaits_user = plan.status == 'proposed' or plan.status == 'paused'
  if awaits_user then
    add('')
  end
  for _, step in ipairs(awaits_user and plan.steps or {}) do
    if step.check then
      add(tr('Check of %s:', '%s 的检查命令：', text.label(step.id)), 'EmendoMuted', { step = step.id })
      add(text.literal(step.check), nil, { step = step.id }, 'check')
    end
  end
  if plan.message ~= '' then
    add(text.literal(plan.message), awaits_user and 'EmendoPlan' or 'EmendoMuted')
  end
  if awaits_user and plan.actions[1] then
    add('')
    vim.list_extend(passages, vim.tbl_map(M.action, plan.actions))
    add(
      tr(
        'Press Enter on a line here, or run :Emendo plan.',
        '在此处的某一行按 Enter，或运行 :Emendo plan。'
      ),
      'EmendoMuted'
    )
  end
  return passages
end

---@param task emendo.Task
---@param width integer
---@return emendo.Passage
function M.task(task, width)
  local words = text.label(text.dotted({ task.id, task.agent, task.title, task.activity }))
  if task.status == 'running' then
    return { style = 'tool', text = text.clipped(words, width - 3), about = { task = task.id } }
  end
  local group = task.status == 'failed' and 'EmendoError' or 'EmendoMuted'
  return {
    style = 'todo',
    text = (text.END_MARKS[task.status] or '') .. words,
    group = group,
    about = { task = task.id },
  }
end

return M
