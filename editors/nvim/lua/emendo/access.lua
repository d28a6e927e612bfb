--- What the user has given Emendo: permissions, trust in the project, and keys.
local client = require('emendo.client')
local text = require('emendo.text')
local ui = require('emendo.ui')

local M = {}

---@param answer { message: string }
local function report(answer)
  ui.notify(answer.message)
end

---@param method string
---@param params table
---@param prompt string
---@param on_choice fun(item: emendo.Item)
local function pick(method, params, prompt, on_choice)
  client.request(method, params, function(list)
    if #list.items == 0 then
      return report(list)
    end
    vim.ui.select(list.items, {
      prompt = prompt,
      format_item = function(item)
        return text.printable(text.literal(item.label .. (item.detail ~= '' and ' · ' .. item.detail or '')))
      end,
    }, function(item)
      if item then
        on_choice(item)
      end
    end)
  end)
end

function M.permissions()
  local session = require('emendo.chat').session()
  pick('emendo/permissions', { sessionId = session }, 'Revoke:', function(item)
    client.request('emendo/permissions', { sessionId = session, revoke = { item.id } }, report)
  end)
end

function M.trust()
  client.request('emendo/trust', {}, function(trust)
    if trust.detail == '' then
      return report(trust)
    end
    require('emendo.chat.permissions').ask({
      id = 'emendo/trust',
      title = trust.message,
      detail = trust.detail,
      choices = {
        { id = 'change', label = trust.trusted and 'Stop trusting this project' or 'Trust this project' },
        { id = 'leave', label = 'Cancel' },
      },
      act = function(choice)
        if choice == 'change' then
          client.request('emendo/trust', { trusted = not trust.trusted, fingerprint = trust.fingerprint }, report)
        end
      end,
    })
  end)
end

function M.set_key()
  pick('emendo/keys', {}, 'Set the API key for:', function(item)
    if vim.fn.reg_recording() ~= '' then
      return ui.warn('Stop recording first, or the key would be saved in the register.')
    end
    vim.cmd.redraw()
    -- Unlike vim.ui.input, this hides the key and keeps it out of the history. Ctrl-C raises an error.
    local prompt = ('API key for %s (empty removes it): '):format(item.label)
    local answered, key = pcall(vim.call, 'inputsecret', { prompt = prompt, cancelreturn = false })
    vim.cmd.redraw()
    if answered and key then
      client.request('emendo/keys', { id = item.id, key = key }, report)
    end
  end)
end

return M
