"""Reading a history of real shoes into `Records`.

`read` starts a pipeline of three subpackages: `formats` turns a file into rows of text, `layouts` works out what each
column or line means, and `assembly` reads the rows and puts them together as shoes. All three read single cells with
`cells`. Other packages need only `history`, `conversion` and `bet_names`.
"""
