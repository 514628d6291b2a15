module cosmolite

go 1.22
