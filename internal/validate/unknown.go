package validate

import "github.com/valyala/fastjson"

func (r *Reading) unknownField(string, *fastjson.Value, *fastjson.Object) {}
