module stormplace

go 1.26
