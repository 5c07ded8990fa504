"""Types for numpy arrays that pydantic reads from lists, and writes as lists."""

from typing import Annotated, Any

import numpy as np
from pydantic import Field, FiniteFloat, GetPydanticSchema
from pydantic_core import core_schema


def _stored_as(listed: Any, dtype: type) -> GetPydanticSchema:
    def schema(_: Any, schema_of: Any) -> core_schema.CoreSchema:
        return core_schema.no_info_after_validator_function(
            lambda values: np.array(values, dtype),
            schema_of(listed),
            serialization=core_schema.plain_serializer_function_ser_schema(np.ndarray.tolist),
        )

    return GetPydanticSchema(schema)


Vector = Annotated[np.ndarray, _stored_as(list[FiniteFloat], float)]
Matrix = Annotated[np.ndarray, _stored_as(list[list[FiniteFloat]], float)]
Indices = Annotated[np.ndarray, _stored_as(list[Annotated[int, Field(ge=0, lt=2**31)]], int)]
