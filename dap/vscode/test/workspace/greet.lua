io.write("name? ")
print("hello " .. io.read())
