--- Has hunks made again, differently.
local Target = require('emendo.target')
local inline = require('emendo.inline')
local review = require('emendo.review')
local tr = require('emendo.locale').tr
local ui = require('emendo.ui')

local M = {}

---@param buf integer
---@param ids string[]? Without them, all of the buffer's hunks.
---@param instruction string If it is empty, the user is asked.
function M.revise(buf, ids, instruction)
  local chosen = vim.tbl_filter(function(place)
    return not ids or vim.list_contains(ids, place.id)
  end, review.places(buf))
  if not chosen[1] then
    return ui.notify(tr('No hunks await review.', '没有待审阅的修改块。'))
  elseif instruction == '' then
    return vim.ui.input({ prompt = tr('Revise how? ', '如何调整：') }, function(answer)
      if answer and answer:find('%S') then
        M.revise(buf, ids, answer)
      end
    end)
  end
  local chosen_ids = vim.tbl_map(function(place)
    return place.id
  end, chosen)
  inline.revise(Target.new(buf, chosen[1].first, chosen[#chosen].last), chosen_ids, instruction)
end

return M
