local loaded = pcall(load("local t = {}\nreturn 1 + t.missing.field --@chunk", "=template")) --@start
error("cannot load conf/app.lua:3: bad key", 0) --@raise
