pcall(each, function()
  locked("x") --@error
end)
pcall(function()
  throws() --@caught
end)
each(function()
  throws() --@passing
end)
