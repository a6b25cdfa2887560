-- Edits as a user would, and prints what Neovim shows after each step.

-- Only turns a hang into a failure.
local patience = 120000

---@class Shown
---@field bufnr integer
---@field lnum integer
---@field col integer
---@field end_col integer
---@field code string?
---@field user_data { lsp: { code: string } } Where Neovim 0.7 keeps the code.

---@param diagnostic Shown
---@return string
local function describe(diagnostic)
  local buffer, row = diagnostic.bufnr, diagnostic.lnum
  local name = vim.fn.fnamemodify(vim.api.nvim_buf_get_name(buffer), ':t')
  local line = vim.api.nvim_buf_get_lines(buffer, row, row + 1, true)[1]
  local code = diagnostic.code or diagnostic.user_data.lsp.code
  return ('%s:%d %s %s'):format(name, row + 1, code, line:sub(diagnostic.col + 1, diagnostic.end_col))
end

---@param step string
---@param count integer How many diagnostics to wait for.
local function report(step, count)
  assert(vim.wait(patience, function() return #vim.diagnostic.get() == count end), step)
  ---@type string[]
  local all = vim.tbl_map(describe, vim.diagnostic.get())
  table.sort(all)
  io.stdout:write(step, ': ', count > 0 and table.concat(all, ', ') or 'nothing', '\n')
end

vim.cmd('edit orders.erl')
vim.cmd('edit billing.erl')
report('opened', 2)

vim.fn.search('orders:discount')
local position = vim.lsp.util.make_position_params(0, 'utf-16')
for _, answer in pairs(vim.lsp.buf_request_sync(0, 'textDocument/hover', position, patience)) do
  io.stdout:write('hover: ', answer.result.contents.value, '\n')
end

vim.cmd('normal! cf)10')
report('fixed', 0)
vim.cmd('undo')
report('undone', 2)

-- Picks the first entry of the menu.
---@generic T
---@param items T[]
---@param choose fun(item: T)
vim.ui.select = function(items, _, choose) choose(items[1]) end
vim.lsp.buf.code_action()
report('suppressed', 0)
io.stdout:write('comment: ', vim.fn.getline(13), '\n')
vim.cmd('undo')
report('undone', 2)

vim.fn.writefile({ "exclude = ['orders.erl']" }, 'deadlock-scan.toml')
report('excluded on disk', 0)
vim.cmd('qall!')
