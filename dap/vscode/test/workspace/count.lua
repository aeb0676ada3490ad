io.write("ready\n")
print(#io.read("a") .. " bytes")
