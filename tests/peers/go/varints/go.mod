module varints

go 1.24
