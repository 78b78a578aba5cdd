module sheaf

go 1.21
