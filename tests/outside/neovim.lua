-- Edits as a user would, and prints what Neovim shows after each step.

-- Only turns a hang into a failure.
local patience = 120000

local function shown()
  local all = {}
  for _, own in ipairs(vim.diagnostic.get()) do
    local name = vim.fn.fnamemodify(vim.api.nvim_buf_get_name(own.bufnr), ':t')
    local line = vim.api.nvim_buf_get_lines(own.bufnr, own.lnum, own.lnum + 1, true)[1]
    local code = own.code or own.user_data.lsp.code
    table.insert(all, ('%s:%d %s %s'):format(name, own.lnum + 1, code, line:sub(own.col + 1, own.end_col)))
  end
  table.sort(all)
  return #all > 0 and table.concat(all, ', ') or 'nothing'
end

local function report(step, count)
  assert(vim.wait(patience, function() return #vim.diagnostic.get() == count end), step)
  io.stdout:write(step, ': ', shown(), '\n')
end

local status
local client = vim.lsp.start_client({
  cmd = { vim.env.DEADLOCK_SCAN, 'lsp' },
  root_dir = vim.fn.getcwd(),
  on_exit = function(code) status = code end,
})
vim.o.hidden = true
for _, file in ipairs({ 'orders.erl', 'billing.erl' }) do
  vim.cmd('edit ' .. file)
  vim.lsp.buf_attach_client(0, client)
end
report('opened', 2)

vim.fn.search('orders:discount')
local answers = vim.lsp.buf_request_sync(0, 'textDocument/hover', vim.lsp.util.make_position_params(0, 'utf-16'), patience)
io.stdout:write('hover: ', answers[client].result.contents.value, '\n')

vim.cmd('normal! cf)10')
report('fixed', 0)
vim.cmd('undo')
report('undone', 2)
vim.fn.writefile({ "exclude = ['orders.erl']" }, 'deadlock-scan.toml')
report('excluded on disk', 0)

vim.lsp.stop_client(client)
assert(vim.wait(patience, function() return status ~= nil end), 'exit')
io.stdout:write('exit status: ', status, '\n')
vim.cmd('qall!')
