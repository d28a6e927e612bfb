--- What the keys of the transcript do with the line under the cursor.
local api = vim.api
local chat = require('emendo.chat')
local client = require('emendo.client')
local links = require('emendo.chat.links')
local permissions = require('emendo.chat.permissions')
local sessions = require('emendo.chat.sessions')
local text = require('emendo.text')
local tr = require('emendo.locale').tr
local transcript = require('emendo.chat.transcript')
local ui = require('emendo.ui')
local view = require('emendo.chat.view')

local M = {}

---@alias emendo.Action { label: string, detail: string?, command: string?, run: fun()? }

---@return emendo.Subject
local function subject()
  local placed = view.has_focus('transcript') and transcript.at(vim.fn.line('.'))
  return placed and placed.passage.about or {}
end

---@generic T: { id: string }
---@param list T[]?
---@param id string?
---@return T?
local function find(list, id)
  return vim.iter(list or {}):find(function(item)
    return item.id == id
  end)
end

---@param title string
---@param actions emendo.Action[]
local function offer(title, actions)
  if not actions[1] then
    return ui.notify(tr('There is nothing to do with that now.', '目前没有可对其执行的操作。'))
  end
  ui.select(actions, title, function(action)
    if action and action.run then
      action.run()
    elseif action then
      chat.command(action.command)
    end
  end)
end

---@return string[]?
local function code_here()
  return view.has_focus('transcript') and transcript.code_at(vim.fn.line('.')) or nil
end

--- Runs `action` with the code block under the cursor, and the cursor's place in the code window.
---@param action fun(code: string[], target: emendo.Target)
local function with_block(action)
  local code = code_here()
  local target = code and chat.code_place()
  if not code then
    ui.warn(tr('The cursor is not in a finished code block.', '光标不在完整的代码块中。'))
  elseif not target then
    ui.warn(
      tr(
        'Open the file that the code belongs in beside the chat.',
        '请在对话旁打开这段代码所属的文件。'
      )
    )
  else
    action(code, target)
  end
end

--- Merges the code block into the code window's file.
function M.apply()
  with_block(function(code, target)
    require('emendo.inline').apply(target, table.concat(code, '\n') .. '\n')
  end)
end

--- Puts the code block below the cursor of the code window.
function M.put()
  with_block(function(code, target)
    local row = target:rows() + 1
    target:release()
    if not vim.bo[target.buf].modifiable then
      return ui.warn(tr("That buffer is not 'modifiable'.", "该缓冲区不可修改（'modifiable' 已关闭）。"))
    end
    api.nvim_buf_set_lines(target.buf, row, row, true, code)
  end)
end

---@param lines string[]
local function yank(lines)
  vim.fn.setreg(vim.v.register, lines, 'V')
  ui.notify(tr('Lines yanked: %d.', '已复制 %d 行。', #lines))
end

--- Yanks the code block, or else the whole reply.
function M.yank()
  local placed, turn = transcript.at(vim.fn.line('.')), subject().turn
  local reply = placed and placed.passage.style == 'reply' and turn and transcript.reply_of(turn) or ''
  local lines = code_here() or text.lines(reply ~= '' and reply or placed and placed.passage.text or '')
  if lines[1] then
    yank(lines)
  end
end

--- Offers what can be done with the plan, and first with the step under the cursor.
function M.plan()
  local plan = sessions.shown().plan
  if not plan then
    return ui.notify(
      tr('This session has no plan. Ask for one with /plan.', '此会话没有计划，可用 /plan 制定。')
    )
  end
  local step = find(plan.steps, subject().step)
  if not step then
    -- Approval covers the checks, so they must be in sight.
    view.open()
    vim.cmd.redraw()
  end
  offer(step and step.title or plan.title, vim.list_extend(vim.list_slice(step and step.actions or {}), plan.actions))
end

--- Shows what the step under the cursor has changed, or else the turn.
function M.diff()
  local about = subject()
  require('emendo.diff').unified({
    sessionId = sessions.current,
    stepId = about.step,
    turnId = not about.step and about.turn or nil,
  })
end

--- Offers what can be done with all the hunks that await review.
function M.review()
  local review, all = require('emendo.review'), { pending = true }
  local changes, problem = client.ask('emendo/changes', all)
  local count, paths = 0, {}
  for _, file in ipairs(changes and changes.files or {}) do
    count, paths[#paths + 1] = count + #file.hunks, file.hunks[1] and file.path
  end
  if count == 0 then
    return ui.notify(problem or tr('No hunks await review.', '没有待审阅的修改块。'))
  end
  local function action(label, command, run, ...)
    local arguments = { ... }
    return {
      label = label,
      detail = ':Emendo ' .. command,
      run = function()
        run(unpack(arguments))
      end,
    }
  end
  local names = text.clipped(table.concat(paths, ', '), view.width())
  offer(tr('Hunks to review: %d, in %s', '待审阅的修改块：%d 个（%s）', count, names), {
    action(tr('Go to the first', '跳到第一个'), 'next', review.jump, 1),
    action(tr('Show the diff', '查看差异'), 'diff all', require('emendo.diff').unified, all),
    action(tr('List them', '列出全部'), 'hunks', review.quickfix),
    action(tr('Keep all', '全部保留'), 'keep all', review.decide, 'emendo/keep', all),
    action(tr('Undo all', '全部撤销'), 'undo all', review.decide, 'emendo/undo', all),
  })
end

---@param id string
local function offer_for_turn(id)
  offer(tr('This message', '这条消息'), {
    {
      label = tr('Edit the message', '修改消息'),
      detail = tr('Rewinds to before it', '回退到它之前'),
      command = '/rewind ' .. id,
    },
    {
      label = tr('Retry', '重试'),
      detail = tr(
        'Takes back it and all that follow, and leaves the files',
        '收回它及之后的所有消息，文件保持不变'
      ),
      command = '/retry ' .. id,
    },
    {
      label = tr('Fork', '分支'),
      detail = tr('Goes on in a copy, after its reply', '在副本中从其回复之后继续'),
      command = '/fork ' .. id,
    },
    {
      label = tr('Yank the reply', '复制回复'),
      run = function()
        yank(text.lines(transcript.reply_of(id)))
      end,
    },
    {
      label = tr('Show its changes', '查看它的修改'),
      run = function()
        require('emendo.diff').unified({ sessionId = sessions.current, turnId = id })
      end,
    },
    {
      label = tr('Undo its changes', '撤销它的修改'),
      run = function()
        require('emendo.review').decide('emendo/undo', { sessionId = sessions.current, turnId = id })
      end,
    },
  })
end

--- Goes to the place that is named under the cursor.
function M.jump()
  local location = subject().location
  if location then
    return view.show_file(location.uri, location.range.start)
  end
  links.follow()
end

--- Does the obvious thing, or offers a menu.
function M.enter()
  local line, about = vim.fn.line('.'), subject()
  local placed, task = transcript.at(line), find(sessions.shown().tasks, about.task)
  local is_fold = placed and placed.passage.folded and vim.fn.foldlevel(line) > 0
  if vim.fn.foldclosed(line) ~= -1 or is_fold then
    vim.cmd('normal! za')
  elseif about.choice and permissions.has_choice(about.choice) then
    permissions.answer(about.choice)
  elseif about.command then
    chat.command(about.command)
  elseif about.location then
    M.jump()
  elseif task then
    offer(task.title, task.actions)
  elseif code_here() then
    offer(tr('This code block', '这个代码块'), {
      { label = tr('Apply', '应用'), detail = tr('Merges it into the file', '合并到文件中'), run = M.apply },
      {
        label = tr('Insert', '插入'),
        detail = tr('Below the cursor in the file', '插入到文件中光标的下方'),
        run = M.put,
      },
      { label = tr('Yank', '复制'), run = M.yank },
    })
  elseif about.step and placed and placed.passage.style ~= 'reply' then
    M.plan()
  elseif placed and client.root() then
    links.follow(function()
      if about.step then
        M.plan()
      elseif about.turn then
        offer_for_turn(about.turn)
      end
    end)
  end
end

--- Goes to the user's next or previous message.
---@param direction 1|-1
function M.move(direction)
  local left = vim.v.count1
  for line = vim.fn.line('.') + direction, direction == 1 and vim.fn.line('$') or 1, direction do
    local placed = transcript.at(line)
    if left > 0 and placed and placed.first == line and placed.passage.style == 'user' then
      vim.cmd(('normal! %dG'):format(line))
      left = left - 1
    end
  end
end

--- Lists the keys of the current buffer, with the user's own.
function M.help()
  local actions = {}
  for _, map in ipairs(api.nvim_buf_get_keymap(0, 'n')) do
    if map.desc and not map.lhs:find('^[2-9]$') then
      table.insert(actions, {
        label = map.lhs == '1' and '1…9' or map.lhs,
        detail = map.desc,
        run = function()
          api.nvim_feedkeys(vim.keycode(map.lhs), 'm', false)
        end,
      })
    end
  end
  table.sort(actions, function(a, b)
    return a.label < b.label
  end)
  offer(tr('Keys', '按键'), actions)
end

return M
