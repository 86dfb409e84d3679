-- Run by .ci/steps/neovim.sh, in a copy of the records example.
local function see(what, is_there)
  assert(vim.wait(60000, is_there, 50), "waited in vain for " .. what)
  io.stdout:write("ok: " .. what .. "\n")
end

local function ask(method)
  local client = vim.lsp.get_clients({ bufnr = 0 })[1]
  local place = vim.lsp.util.make_position_params(0, client.offset_encoding)
  local reply = client:request_sync(method, place, 60000, vim.api.nvim_get_current_buf())
  return vim.inspect(reply)
end

local function go_to(pattern)
  assert(vim.fn.search(pattern) > 0, pattern)
end

local function has_hint(label)
  return vim.iter(vim.lsp.inlay_hint.get({ bufnr = 0 })):any(function(hint)
    return hint.inlay_hint.label == label
  end)
end

local function errors()
  return vim.diagnostic.get(0, { severity = vim.diagnostic.severity.ERROR })
end

vim.cmd.edit("expire-trials.contract")
see("colours", function()
  local tokens = vim.lsp.semantic_tokens.get_at_pos(0, 1, 0)
  return tokens and tokens[1] and tokens[1].type == "keyword"
end)
assert(vim.bo.omnifunc ~= "" and vim.bo.commentstring == "# %s")

local check = vim.system({ "contractlang", "check", "expire-trials.contract", "runs/one-missed" }):wait()
assert(check.code == 1, check.stderr)
see("the verdict", function()
  return has_hint("✗ broken (49 of 50)") and has_hint("✗ rejected (partial)")
end)
go_to("every c in")
assert(ask("textDocument/hover"):find("id=37"), "the witness is on hover")

-- Neovim counts columns in bytes, and the emoji has four.
local slip = 'let   note = "😀"+cutof'
vim.api.nvim_buf_set_lines(0, 8, 8, false, { slip })
see("a diagnostic", function()
  return #errors() > 0
end)
assert(slip:sub(errors()[1].col + 1, errors()[1].end_col) == "cutof", vim.inspect(errors()))

go_to([[cutof\>]])
vim.lsp.buf.code_action({ apply = true })
see("a quick fix", function()
  return vim.fn.getline(9):find("cutoff$") ~= nil
end)
vim.lsp.buf.format({ timeout_ms = 60000 })
assert(vim.fn.search([[^let note = "😀" + cutoff$]]) > 0, "the line is formatted")

go_to([[where c\.\zsplan]])
local offered = ask("textDocument/completion")
assert(offered:find("trial_end"), offered)
io.stdout:write("ok: hover, formatting and completion\n")
