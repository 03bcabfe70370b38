package dev.taorun.platform.kubernetes.json;

import com.google.gson.Gson;
import com.google.gson.TypeAdapter;
import com.google.gson.TypeAdapterFactory;
import com.google.gson.reflect.TypeToken;
import com.google.gson.stream.JsonReader;
import com.google.gson.stream.JsonWriter;
import io.kubernetes.client.openapi.models.V1Pod;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * Builds the adapter of a model class only when a value of that class is first met. The pod type
 * refers to about 150 other types, but a real pod uses only a few.
 */
final class LazyAdapters implements TypeAdapterFactory {
  @Override
  public <T> @Nullable TypeAdapter<T> create(Gson gson, TypeToken<T> type) {
    if (!type.getRawType().getPackageName().equals(V1Pod.class.getPackageName())) {
      return null;
    }
    return new TypeAdapter<T>() {
      private volatile @Nullable TypeAdapter<T> reflective;

      @Override
      public void write(JsonWriter out, T model) throws IOException {
        reflective().write(out, model);
      }

      @Override
      public T read(JsonReader in) throws IOException {
        return reflective().read(in);
      }

      private TypeAdapter<T> reflective() {
        TypeAdapter<T> adapter = reflective;
        if (adapter == null) {
          adapter = gson.getDelegateAdapter(LazyAdapters.this, type);
          reflective = adapter;
        }
        return adapter;
      }
    }.nullSafe();
  }
}
