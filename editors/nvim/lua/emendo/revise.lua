--- Has hunks made again, differently.
local Target = require('emendo.target')
local client = require('emendo.client')
local hunks = require('emendo.hunks')
local inline = require('emendo.inline')
local tr = require('emendo.locale').tr
local ui = require('emendo.ui')

local M = {}

---@param buf integer
---@param chosen emendo.Drawn[]
---@return emendo.Target
local function span(buf, chosen)
  return Target.new(buf, chosen[1].first, math.max(chosen[#chosen].last, chosen[#chosen].first + 1))
end

---@param filter table
---@param instruction string
local function in_chat(filter, instruction)
  client.request('emendo/changes', filter, function(changes)
    local paths = vim.tbl_map(function(file)
      return '`' .. file.path .. '`'
    end, changes.files)
    if not paths[1] then
      return ui.notify(tr('No hunks await review.', '没有待审阅的修改块。'))
    end
    local chat = require('emendo.chat')
    chat.set_mode('agent')
    chat.open(
      nil,
      tr(
        'Revise your changes to %s: %s',
        '请重新调整你对 %s 的修改：%s',
        table.concat(paths, ', '),
        instruction
      )
    )
  end)
end

--- A hunk, or a file's proposals, are rewritten in place. More goes to the chat, which knows why they were made.
---@param filter table
---@param buf integer
---@param instruction string If it is empty, the user is asked.
function M.revise(filter, buf, instruction)
  if instruction == '' then
    return vim.ui.input({ prompt = tr('Revise how? ', '如何调整：') }, function(answer)
      if answer and answer:find('%S') then
        M.revise(filter, buf, answer)
      end
    end)
  end
  local proposals = 0
  local chosen = vim.tbl_filter(function(drawn)
    local is_chosen = filter.uri ~= nil or vim.list_contains(filter.hunkIds or {}, drawn.hunk.id)
    proposals = proposals + (is_chosen and drawn.hunk.state == 'proposed' and 1 or 0)
    return is_chosen
  end, hunks.list(buf))
  if chosen[1] and (proposals == #chosen or (filter.hunkIds and proposals == 0)) then
    local ids = vim.tbl_map(function(drawn)
      return drawn.hunk.id
    end, chosen)
    inline.revise(span(buf, chosen), ids, instruction)
  else
    in_chat(filter, instruction)
  end
end

return M
