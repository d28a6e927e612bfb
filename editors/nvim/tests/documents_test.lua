-- Generated files, which are not text, and the sign of the microphone.
local expect = require('support.expect')
local model = require('support.model')

local T = {}

local function workbook(price)
  local sheets = { { rows = { { 'item', 'price' }, { '苹果', price } } } }
  local arguments = { path = '价 格.xlsx', overwrite = true, sheets = sheets }
  return model.call('call_tool', { name = 'write_workbook', arguments = arguments })
end

T['a workbook is reviewed as a diff of its text, among the other hunks'] = function(e)
  e:start('a.txt', 'one\n')
  e:turn(workbook(3), model.edit('a.txt', 'one', 'two'))
  e:command('Emendo next')
  e:await_part('text', '+| 2 | 苹果 | 3 |')
  e:command('Emendo next')
  e:await('text', 'two')
  e:command('Emendo prev')
  e:command('Emendo keep')
  e:await_part('text', 'Nothing awaits review')

  local kept = e:disk('价 格.xlsx')
  e:turn(workbook(4))
  e:await_part('text', '-| 2 | 苹果 | 3 |\n+| 2 | 苹果 | 4 |')
  e:command('edit a.txt | Emendo hunks')
  e:await_part('screen', '价 格.xlsx|1| applied')
  e:command('clast')
  e:command('Emendo undo file')
  e:await_disk('价 格.xlsx', kept)
  expect.equal(e:disk('a.txt'), 'two\n')
  expect.lacks(e:lua('return vim.fn.execute("messages")'), 'zip')
end

T['a workbook that is open as bytes can be written again and undone'] = function(e)
  e:start('a.txt', 'one\n')
  e:turn(workbook(3))
  local first = e:disk('价 格.xlsx')
  e:command('autocmd! zip')
  e:command('edit 价\\ 格.xlsx')
  e:turn(workbook(4))
  assert(e:disk('价 格.xlsx') ~= first)
  e:command('Emendo undo turn')
  e:await_disk('价 格.xlsx', first)
end

T['a sign shows while the microphone is on, in each tab page'] = function(e)
  local recorder = vim.json.encode({ vim.v.progpath, '--clean', '-l', e.root .. '/microphone.lua' })
  e:write('microphone.lua', "io.stdout:write('ab') io.stdout:flush() vim.wait(60000)")
  e:write(
    '../home/config.toml',
    ("[local]\nservers = []\n[voice]\ntranscription_model = 'compatible/a'\nrecorder = %s\n"):format(recorder)
  )
  e:start('a.txt', 'one\n')
  e:command('Emendo dictate')
  e:await_part('screen', '● Recording')
  e:command('tabnew | only')
  e:await_part('screen', '● Recording')
  expect.equal(e:lua("return require('emendo').status('voice')"), 'Recording')
  e:command('Emendo dictate cancel')
  expect.soon(function()
    expect.lacks(e:screen(), '● Recording')
  end)
end

return T
