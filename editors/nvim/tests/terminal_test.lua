-- In tmux, where Neovim reads real keys and draws a real screen.
local expect = require('support.expect')
local model = require('support.model')

local T = {}

local function escape(e)
  e:press('Escape')
  expect.soon(function()
    expect.equal(e:probe('focus').mode, 'n')
  end)
end

T['each u takes back one edit, and then the typing'] = function(e)
  e:start_in_terminal('a.txt', 'one\n-\ntwo\n-\nthree\n')
  model.script({ { gate = 'typed' }, model.edit('a.txt', 'one', 'ONE\nUNO'), model.edit('a.txt', 'two', 'TWO') })
  e:press(':Emendo chat Shout', 'Enter', 'GA mine')
  e:await_pane('three mine')
  model.open('typed')
  e:await_turn()
  e:await_pane('+ TWO')
  escape(e)
  for _, step in ipairs({
    { 'u', 'ONE\nUNO\n-\ntwo\n-\nthree mine' },
    { 'u', 'one\n-\ntwo\n-\nthree mine' },
    { 'u', 'one\n-\ntwo\n-\nthree' },
    { 'C-r', 'one\n-\ntwo\n-\nthree mine' },
    { 'C-r', 'ONE\nUNO\n-\ntwo\n-\nthree mine' },
    { 'C-r', 'ONE\nUNO\n-\nTWO\n-\nthree mine' },
  }) do
    e:press(step[1])
    e:await('text', step[2])
  end
  e:await_pane('+ UNO')
end

T['the rows below a revision are drawn once each'] = function(e)
  e:start_in_terminal('a.txt', 'top\none\ntwo\n-\n-\nthree\nw\nx\ny\nz\n')
  e:turn(model.edit('a.txt', 'one\ntwo', 'ONE\nTWO'), model.edit('a.txt', 'three', 'THREE'))
  e:command('only')
  for draft = 1, 3 do
    local lines = ('first%d\n'):format(draft) .. ('more%d\n'):format(draft):rep(draft)
    model.script({ { text = '```\n' .. lines .. '```' } })
    e:press('2G:Emendo revise Again', 'Enter')
    e:await_turn()
    expect.soon(function()
      local rows = e:pane():gsub('[ +]', '')
      expect.contains(rows, 'top\none\ntwo\n' .. lines .. '-\n-\nthree\nTHREE\nw\nx\ny\nz\n~')
    end)
  end
end

T['a number that is sent answers a request, and bare paths keep their characters'] = function(e)
  e:start_in_terminal('a.txt', 'one\n')
  model.script(
    { model.call('shell', { command = 'touch made' }) },
    { { text = '**So:** C:\\a\\.env __init__.py a\\_b' } }
  )
  e:press(':Emendo', 'Enter', 'Go', 'Enter')
  e:await_pane('Press a number')
  e:press('1', 'Enter')
  e:await_pane('So: C:\\a\\.env __init__.py a_b')
end

T['no key is lost or misplaced during a stream, an edit and a request'] = function(e)
  e:start_in_terminal('a.txt', 'old\n-\nmine:\n')
  model.script({
    { reasoning = ('Thinking.\n'):rep(40), step = 10, delayMs = 2 },
    { text = '```lua\n' .. ('local value = 1\n'):rep(300) .. '```\n', step = 8, delayMs = 1 },
    model.edit('a.txt', 'old', ('new\n'):rep(5) .. 'end', { step = 2, delayMs = 2 }),
  }, { model.call('shell', { command = 'touch made.txt' }) })
  e:press(':Emendo chat Refactor', 'Enter', 'GA')
  e:await_pane('-- INSERT --')
  local typed, win = 'mine:', e:probe('focus').win
  expect.soon(function()
    local keys = ('1q%d中'):format(#typed % 10)
    e:press('-l', keys)
    typed = typed .. keys
    vim.wait(40)
    expect.contains(e:pane(), '[1] Allow once')
  end)
  e:press('-l', '1')
  e:await('text', ('new\n'):rep(5) .. 'end\n-\n' .. typed .. '1')
  expect.equal({ e:probe('focus').win, e:probe('focus').mode, e:disk('made.txt') }, { win, 'i' })
  expect.contains(e:pane(), '-- INSERT --')
end

T['the cursor stays in the code, in a selection and on the command line'] = function(e)
  e:start_in_terminal('a.txt', 'one\ntwo\nthree\n')
  model.script({
    { text = 'Begun.' },
    { gate = 'selecting' },
    { reasoning = 'Folded\nlater.' },
    { text = 'Halfway.' },
    { gate = 'commanding' },
    model.edit('a.txt', 'one', 'ONE\nUNO'),
  }, { { text = 'Ended.' } })
  e:press(':Emendo', 'Enter', 'Go', 'Enter')
  e:await_pane('Begun.')
  escape(e)
  e:press('C-w', 'h', 'jvj')
  e:await_pane('-- VISUAL --')
  local function cursor()
    return e:tmux('display', '-p', '#{cursor_x},#{cursor_y}')
  end
  model.open('selecting')
  e:await_pane('Halfway.')
  expect.soon(function()
    expect.equal({ cursor(), e:probe('focus').mode }, { '0,2\n', 'v' })
  end)
  e:press(':s/t/')
  e:await_pane("'<,'>s/t/")
  model.open('commanding')
  e:await_turn()
  e:press('T/', 'Enter')
  e:await('text', 'ONE\nUNO\nTwo\nThree')
  e:await_pane('Ended.')
end

return vim.fn.has('win32') == 1 and {} or T
