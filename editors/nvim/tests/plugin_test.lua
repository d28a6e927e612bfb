local expect = require('support.expect')
local model = require('support.model')

local T = {}

T['a missing program is explained at first use, and the message is kept'] = function(e)
  e:start('a.txt', 'one\n', { cmd = { 'no-such-emendo', 'lsp' } })
  e:type(':Emendo<CR>My message<CR>')
  e:await_chat('Cannot find the program "no-such-emendo"')
  expect.equal(e:text(), 'My message')
  expect.equal(e:probe('notified'), '')
  e:type('<Esc>')
  e:command('silent checkhealth emendo')
  e:await_part('text', 'ERROR Cannot find the program')
end

T['a message is kept if the server exits before it answers'] = function(e)
  e:start('a.txt', 'one\n', { cmd = { vim.v.progpath, '--clean', '--headless', '+quit' }, autostart = false })
  e:type(':Emendo<CR>My message<CR>')
  e:await_chat('The server stopped')
  expect.equal(e:text(), 'My message')
end

T['after the server dies, the chat, the hunks and unsaved work carry on'] = function(e)
  e:start('a.txt', 'one\ntwo\nthree\n')
  e:turn(model.edit('a.txt', 'one', 'ONE'))
  e:type('GA mine<Esc>')
  model.script({ model.edit('a.txt', 'two', 'never finished', { holdAt = 42, gate = 'never' }) })
  e:command('Emendo chat Second')
  e:await_part('drawn', '[+never')
  e:command('Emendo chat Queued')
  e:await_chat('┆ ')
  local pid = e:probe('server_pid')
  assert(pid > 0)
  vim.uv.kill(pid, 'sigkill')
  e:await_turn()
  e:await_chat('The server stopped')
  e:await('text', 'Queued', 'emendo://prompt')
  e:await('drawn', '[-one] +ONE two three mine')
  e:turn(model.edit('a.txt', 'two', 'TWO'))
  expect.equal(e:text(), 'ONE\nTWO\nthree mine')
  expect.contains(model.heard(), 'Done.')
end

T['without autostart the first command starts the server, and restart follows :cd'] = function(e)
  e:write('sub/b.txt', 'one\n')
  e:start('a.txt', 'one\n', { autostart = false })
  expect.equal(e:probe('server_pid'), 0)
  e:turn(model.edit('a.txt', 'one', 'two'))
  expect.equal(e:text(), 'two')
  e:command('cd sub')
  e:command('Emendo restart')
  e:turn(model.edit('b.txt', 'one', 'three'))
  expect.equal(e:disk('sub/b.txt'), 'three\n')
end

T['the health check runs the doctor, and names a wrong option'] = function(e)
  e:start('a.txt', 'one\n', { widht = 3 })
  e:await('is_attached', true)
  e:command('silent checkhealth emendo')
  e:await_part('text', 'There is no option "widht"')
  e:await_part('text', 'The server is running in')
  e:await_part('text', 'compatible')
end

T['subcommands complete, are documented, and reject wrong words'] = function(e)
  e:start('a.txt', 'one\n', { autostart = false })
  local function complete(line)
    return e:lua('return vim.fn.getcompletion(..., "cmdline")', line)
  end
  expect.equal(complete('Emendo re'), { 'redo', 'rename', 'restart', 'resume', 'retry', 'review', 'revise', 'rewind' })
  expect.equal(complete('1,2Emendo undo f'), { 'file' })
  expect.equal(complete('Emendo chat a'), {})
  local help, chinese = vim.fn.readblob(e.plugin .. '/doc/emendo.txt'), vim.fn.readblob(e.plugin .. '/doc/emendo.cnx')
  local function tags(doc)
    return vim.iter(doc:gmatch('%*%S+%*')):totable()
  end
  expect.equal(tags(chinese), tags(help))
  for _, name in ipairs(complete('Emendo ')) do
    expect.contains(help, ('*:Emendo-%s*'):format(name))
  end
  expect.soon(function()
    expect.equal(complete('Emendo think hi'), { 'high' })
    expect.equal(complete('Emendo ste'), { 'steer', 'steps' })
  end)
  e:command('Emendo ask')
  e:await_part('notified', 'Ask mode')
  e:command('Emendo undo everything')
  expect.contains(e:probe('notified'), '"undo" takes hunk, file, turn, all.')
  e:command('Emendo frob')
  e:await_part('notified', '/frob')
end

T['User autocommands tell of turns, hunks and the status'] = function(e)
  e:start('a.txt', 'one\n')
  e:lua([[
    _G.seen = {}
    vim.api.nvim_create_autocmd('User', { pattern = 'Emendo*', callback = function(event)
      seen[event.match] = event.data or true
    end })
  ]])
  e:turn(model.edit('a.txt', 'one', 'two'))
  e:await('drawn', '[-one] +two')
  local seen = e:lua('return seen')
  expect.equal({
    seen.EmendoTurnStarted.text,
    seen.EmendoTurnEnded.stopReason,
    seen.EmendoHunks.hunks[1].newText,
    seen.EmendoStatus,
  }, { 'Go on', 'end', 'two\n', true })
end

T['progress is in the bar and the status line until it ends'] = function(e)
  e:start('a.txt', 'one\n', { autostart = false })
  e:command('Emendo toggle')
  local function progress(percent)
    local event = { type = 'progress', sessionId = '', id = 'index', text = 'Indexing', percent = percent }
    return e:lua('require("emendo.events").dispatch(...) return require("emendo").status("progress")', event)
  end
  expect.equal(progress(40), 'Indexing 40%')
  e:await_part('screen', 'Indexing 40%')
  expect.equal(progress(100), '')
  expect.lacks(e:screen(), 'Indexing')
end

T['the language option reaches the plugin and the server'] = function(e)
  e:start('a.txt', 'one\n', { language = 'zh' })
  e:turn({ text = 'Hi.' })
  e:type(':Emendo<CR>/usage<CR>')
  e:await_chat('\n- 1. Go on\n  请求数 ')
  e:await_part('screen', '智能体模式')
  e:command('set columns=200 | vertical resize 150')
  e:type('/usage<CR>')
  e:await_chat('\n| 轮次         | 请求数 |')
  e:await_chat('\n| 1. Go on     | ')
end

T['what a linter makes of an edit reaches the model, but for its hints'] = function(e)
  e:start('a.txt', 'one\n')
  e:lua([[
    vim.api.nvim_create_autocmd('BufWritePre', { callback = function(event)
      vim.diagnostic.set(vim.api.nvim_create_namespace('linter'), event.buf, {
        { lnum = 0, col = 0, message = 'two is undefined' },
        { lnum = 0, col = 0, message = 'mere style', severity = vim.diagnostic.severity.WARN },
        { lnum = 0, col = 0, message = 'a hint', severity = vim.diagnostic.severity.HINT },
      })
    end })
  ]])
  e:turn(model.edit('a.txt', 'one', 'two'))
  expect.contains(model.heard(), 'two is undefined')
  expect.contains(model.heard(), 'warning: mere style')
  expect.lacks(model.heard(), 'a hint')
end

return T
