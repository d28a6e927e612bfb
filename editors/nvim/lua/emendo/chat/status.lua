--- What surrounds the conversation: the two bars, the hints, and the messages that wait.
local outbox = require('emendo.chat.outbox')
local sessions = require('emendo.chat.sessions')
local text = require('emendo.text')
local tr = require('emendo.locale').tr
local transcript = require('emendo.chat.transcript')
local view = require('emendo.chat.view')

local M = {}

local TITLE_COLUMNS = 34

---@param parts string[]
---@return string
local function dotted(parts)
  return vim
    .iter(parts)
    :filter(function(part)
      return part ~= ''
    end)
    :join(' · ')
end

---@param part? 'warning'|'title'|'model'|'usage' By default, all of them.
---@return string
function M.line(part)
  local session = sessions.shown()
  return text.printable(
    part and session[part] or dotted({ session.warning, session.title, session.model, session.usage })
  )
end

---@return emendo.Passage[]?
local function waiting()
  local passages = {}
  local first = outbox.first()
  if first and require('emendo.chat.command').is_command(first.text) then
    table.insert(passages, { style = 'tool', text = text.printable(first.text) })
  end
  for _, message in ipairs(vim.list_extend(vim.list_slice(sessions.shown().waiting), outbox.waiting())) do
    local kind = message.steer and tr('Steering', '插话') or tr('Queued', '排队')
    table.insert(passages, { style = 'waiting', text = dotted({ kind, message.text }) })
  end
  return passages[1] and passages
end

---@return string
local function prompt_hints()
  if not sessions.shown().running then
    return tr(
      'Enter send · ^J new line · S-Tab mode · / and @',
      'Enter 发送 · ^J 换行 · S-Tab 模式 · / 和 @'
    )
  end
  local withdraw = sessions.shown().waiting[1] and tr('Up take back', '↑ 撤回') or ''
  return dotted({ tr('Enter queue · ^S steer · ^C cancel', 'Enter 排队 · ^S 插话 · ^C 取消'), withdraw })
end

function M.draw()
  local chat, session, elsewhere = require('emendo.chat'), sessions.shown(), sessions.running_elsewhere()
  view.set_bar('transcript', {
    title = session.title ~= '' and text.clipped(session.title, TITLE_COLUMNS) or 'Emendo',
    warning = session.warning,
    detail = session.model,
    hints = elsewhere > 0
        and tr('Other sessions working: %d · /sessions', '另有 %d 个会话在运行 · /sessions', elsewhere)
      or tr('a apply code · i write · q close', 'a 应用代码 · i 输入 · q 关闭'),
  })
  view.set_bar('prompt', {
    title = dotted({ chat.mode_name(), unpack(chat.attachment_names()) }),
    warning = '',
    detail = session.usage,
    hints = prompt_hints(),
  })
  transcript.set_live('waiting', waiting())
  vim.cmd.redrawstatus({ bang = true })
end

return M
