-- Settings for nvim-dap. Copy this file to ~/.config/nvim/after/plugin/.
local dap = require("dap")

vim.filetype.add({ extension = { hlsl = "hlsl", hlsli = "hlsl", compute = "hlsl" } })

---@param prompt string
---@param default string
---@return string[]
local function ask_for_words(prompt, default)
  return vim.split(vim.fn.input(prompt, default), "%s+", { trimempty = true })
end

dap.adapters.groupshared = { type = "executable", command = "groupshared", args = { "debug" } }
dap.configurations.hlsl = {
  {
    type = "groupshared",
    request = "launch",
    name = "Step through a job or a shader",
    program = function()
      return vim.fn.input("Job or shader: ", vim.fn.expand("%"), "file")
    end,
    args = function()
      return ask_for_words("Flags of run: ", "")
    end,
    thread = function()
      return vim.tbl_map(tonumber, ask_for_words("Thread: ", "0 0 0"))
    end,
  },
}

-- `:make` lists errors, warnings and findings.
vim.api.nvim_create_autocmd("FileType", {
  pattern = "hlsl",
  callback = function()
    vim.bo.makeprg = "groupshared check %:S"
    vim.bo.errorformat = "%Eerror: %m,%Wwarning: %m,%Z%*[ ]┌─ %f:%l:%c,%-G%.%#"
  end,
})
