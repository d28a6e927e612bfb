local expect = require('support.expect')
local model = require('support.model')

local T = {}

local SETTINGS = '[permissions]\ncommands = ["touch *"]\n'

local function run(e, command)
  model.script({ model.call('shell', { command = command }) }, { { text = 'Done.' } })
  e:command('Emendo chat Run it')
end

local function status(e)
  return e:lua('return require("emendo").status("warning")')
end

T['a request is answered by number, never by typed text'] = function(e)
  e:start('a.txt', 'one\n')
  model.script({ model.call('shell', { command = 'echo hello> made.txt' }) }, { { text = 'Done.' } })
  e:type(':Emendo<CR>Run it<CR>')
  e:await_chat('echo hello> made.txt')
  e:await_chat('Press a number')
  e:type('1')
  expect.equal(e:text('emendo://prompt'), '1')
  expect.equal(e:disk('made.txt'), nil)
  e:type('<Esc>1')
  e:await_turn()
  expect.contains(e:disk('made.txt'), 'hello')
  e:await_chat('Done.')
  expect.lacks(e:transcript(), '[1] ')
end

T['a count typed as a request appears does not answer it'] = function(e)
  e:start('a.txt', 'one\n')
  model.script({ { gate = 'reading' }, model.call('shell', { command = 'touch made.txt' }) }, { { text = 'Done.' } })
  e:type(':Emendo chat Run it<CR><C-w>l')
  e:probe('type_at', 'EmendoWaiting', '1l')
  model.open('reading')
  e:answer('Decline')
  e:await_turn()
  expect.equal(e:disk('made.txt'), nil)
end

T['a hidden chat says that it waits, and the answer goes back to the code'] = function(e)
  e:start('a.txt', 'one\n')
  model.script({ { gate = 'hidden' }, model.call('shell', { command = 'touch made.txt' }) }, { { text = 'Done.' } })
  e:command('Emendo chat Run it')
  e:command('Emendo toggle')
  local before = e:probe('focus')
  model.open('hidden')
  e:await_part('notified', ':Emendo answer')
  expect.equal(e:lua('return vim.fn.winnr("$")'), 1)
  e:answer('Decline')
  e:await_turn()
  expect.equal(e:disk('made.txt'), nil)
  expect.equal(e:probe('focus'), before)
end

T['a long script is shown whole from its start, with hidden characters named'] = function(e)
  e:start('a.txt', 'one\n')
  local hidden = '\27[2K' .. vim.fn.list2str({ 0x202E, 0xE0041 })
  run(e, 'touch made.txt # ' .. hidden .. '中\r\n' .. ('echo ~~filler~~\n'):rep(80) .. 'echo last')
  e:await_chat('Press a number')
  expect.contains(e:transcript(), ('┃ › echo ~~filler~~\n'):rep(80) .. '┃ › echo last')
  expect.contains(e:screen(), 'touch made.txt # ^[[2K<U+202E><U+E0041>中')
  expect.contains(e:screen(), 'below these 82 lines')
  expect.contains(e:transcript(), '中^M\n')
  e:type(':Emendo answer<CR>1j3j')
  expect.contains(e:probe('focus').line, 'filler')
  e:answer('Decline')
  e:await_turn()
  expect.equal(e:disk('made.txt'), nil)
  e:await_part('screen', 'Done.')
end

T['a reason reaches the model, and backing out of it leaves the request open'] = function(e)
  e:start('a.txt', 'one\n')
  run(e, 'touch made.txt')
  e:answer('say why')
  e:probe('reply')
  e:answer('say why')
  e:probe('reply', '先跑测试')
  e:await_turn()
  expect.contains(model.heard(), '先跑测试')
  expect.equal(e:disk('made.txt'), nil)
end

T['the last lines of a running command are shown, and fold away'] = function(e)
  e:start('a.txt', 'one\n')
  run(e, [[seq 100 199; printf 'old\r\033[32m200\033[0m\n'; until test -e stop; do sleep 0.1; done]])
  e:await_chat('│ 193\n│ 194\n│ 195\n│ 196\n│ 197\n│ 198\n│ 199\n│ 200')
  expect.lacks(e:transcript(), '│ 192')
  model.script({ { gate = 'folded' }, { text = 'Done.' } })
  e:write('stop', '')
  expect.soon(function()
    expect.lacks(e:transcript(), '│ 200')
  end)
  model.open('folded')
  e:await_turn()
end

T['allowing everything is shown until it is revoked, and only in its own chat'] = function(e)
  e:start('a.txt', 'one\n')
  e:command([[set statusline=<%{v:lua.require'emendo'.status('warning')}>]])
  local function allow_everything()
    run(e, 'touch made.txt')
    e:answer('everything')
    e:await_turn()
    expect.contains(status(e):lower(), 'everything')
    e:await_part('screen', '  ' .. status(e))
    e:await_part('screen', '<' .. status(e) .. '>')
  end
  allow_everything()
  e:command('Emendo permissions')
  e:await_part('menu', 'verything')
  e:probe('choose', 'verything')
  e:await_part('screen', '<>')
  allow_everything()
  e:command('Emendo new')
  e:await_part('screen', '<>')
end

T['a pattern is not asked again until it is revoked'] = function(e)
  e:start('a.txt', 'one\n')
  run(e, 'touch first.txt')
  e:answer('Always allow')
  e:await_turn()
  e:turn(model.call('shell', { command = 'touch first.txt' }), model.call('shell', { command = 'ls' }))
  e:command('Emendo permissions')
  e:await_part('menu', 'touch')
  e:probe('choose', 'touch')
  run(e, 'touch first.txt')
  e:await_chat('[1] Allow once')
end

T['a project with settings asks for trust at its first turn'] = function(e)
  e:write('.emendo/config.toml', SETTINGS)
  e:start('a.txt', 'one\n')
  run(e, 'touch made.txt')
  e:await_chat('commands = ["touch *"]')
  e:answer('Trust')
  e:await_turn()
  expect.equal(e:disk('made.txt'), '')
end

T['trust is given for what was shown, and can be taken back'] = function(e)
  e:write('.emendo/config.toml', SETTINGS)
  e:start('a.txt', 'one\n')
  e:command('Emendo trust')
  e:await_chat('commands = ["touch *"]')
  e:write('.emendo/config.toml', SETTINGS .. '# More\n')
  e:answer('Trust this project')
  e:await_part('notified', 'changed')
  e:command('Emendo trust')
  e:await_chat('# More')
  e:answer('Trust this project')
  e:turn(model.call('shell', { command = 'touch made.txt' }))
  expect.equal(e:disk('made.txt'), '')
  e:command('Emendo trust')
  e:answer('Stop trusting')
  e:await_part('notified', 'not trusted')
  e:command('Emendo trust')
  e:await_chat('[1] Trust this project')
end

T['a project with no settings has nothing to trust'] = function(e)
  e:start('a.txt', 'one\n')
  e:command('Emendo trust')
  e:await_part('notified', 'nothing to trust')
  expect.equal(e:lua('return vim.fn.winnr("$")'), 1)
end

local function set_key(e)
  local key = 'sk-not-for-the-log'
  e:start('a.txt', 'one\n')
  e:lua('vim.lsp.log.set_level("trace")')
  local function enter(keys)
    e:command('Emendo key')
    e:await_part('menu', 'compatible')
    e:lua('vim.schedule(function() require("probe").choose("compatible") end)')
    e:await_part('screen', 'API key for')
    e:type(keys)
  end
  enter('<Esc>')
  enter(key)
  e:await_part('screen', ('*'):rep(#key))
  expect.equal(e:probe('notified'), '')
  e:type('<CR>')
  e:await_part('notified', 'keychain')
  e:command('wshada! ' .. e.scratch .. '/shada')
  local log = e:lua('return table.concat(vim.fn.readfile(vim.lsp.log.get_filename()))')
  expect.contains(log, 'emendo/keys')
  expect.lacks(log .. e:disk('../shada') .. e:lua('return vim.fn.execute("messages")'), key)
end

local function connect(e)
  local key = 'sk-not-for-the-log'
  e:start('a.txt', 'one\n')
  e:lua('vim.lsp.log.set_level("trace")')
  e:type(':Emendo<CR>/connect<CR>')
  e:choose('A relay')
  e:await('is_asking', true)
  e:probe('reply', model.url)
  e:choose('Enter a key')
  expect.soon(function()
    expect.equal(e:probe('focus').mode, 'c')
  end)
  e:type(key)
  e:await_part('screen', ('*'):rep(#key))
  e:type('<CR>')
  expect.soon(function()
    assert(e:probe('menu') ~= '' or e:probe('is_asking'), 'the next step')
  end)
  e:type('<Up>')
  e:command('wshada! ' .. e.scratch .. '/shada')
  local log = e:lua('return table.concat(vim.fn.readfile(vim.lsp.log.get_filename()))')
  expect.contains(log, '/connect key')
  expect.lacks(log .. e:disk('../shada') .. e:screen() .. e:transcript(), key)
end

-- Only on Linux can the test keep the server away from the developer's own keychain.
if vim.fn.has('linux') == 1 then
  T['a key is masked, is left in no log or history, and a failure to store it is shown'] = set_key
  T['the key that /connect asks for is masked, and is left in no log, history or chat'] = connect
end

return T
