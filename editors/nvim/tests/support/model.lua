-- Steers the scripted model.
local expect = require('support.expect')

local M = {}

function M.start()
  local output = ''
  vim.system({ (assert(vim.env.SCRIPTED_MODEL_BIN, 'Set SCRIPTED_MODEL_BIN.')) }, {
    stdin = true,
    stdout = function(_, data)
      output = output .. (data or '')
    end,
  })
  expect.soon(function()
    M.url = assert(output:match('^(%S+)\n'))
  end)
end

local function http(method, path, body)
  local pieces = {}
  local channel = vim.fn.sockconnect('tcp', M.url:match('//([^/]+)'), {
    on_data = function(_, data)
      table.insert(pieces, table.concat(data, '\n'))
    end,
  })
  vim.fn.chansend(channel, ('%s %s HTTP/1.1\r\nContent-Length: %d\r\n\r\n%s'):format(method, path, #body, body))
  local answer
  expect.soon(function()
    answer = vim.json.decode(table.concat(pieces):match('^HTTP/1.1 200.-\r\n\r\n(.*)'))
  end)
  vim.fn.chanclose(channel)
  return answer
end

-- Each argument is one reply: a list of steps. Replies that are held at a gate are dropped.
function M.script(...)
  http('POST', '/script', vim.json.encode({ ... }))
end

function M.open(gate)
  http('POST', '/open/' .. gate, '')
end

-- The messages of the latest request.
function M.messages()
  return table.remove(http('GET', '/requests', '')).messages
end

-- All the text in them.
function M.heard()
  return vim
    .iter(M.messages())
    :map(function(message)
      return type(message.content) == 'string' and message.content or ''
    end)
    :join('\n')
end

function M.edit(path, old, new, pacing)
  return vim.tbl_extend('error', { call = 'edit', arguments = { path = path, old = old, new = new } }, pacing or {})
end

function M.call(name, arguments)
  return { call = name, arguments = arguments }
end

return M
